/// Base64, as `data:` URIs and screenshots use it.
package enum Base64 {
  private static let alphabet: [UInt8] = Array("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".utf8)

  package static func encode(_ bytes: [UInt8]) -> String {
    var text: [UInt8] = []
    text.reserveCapacity(bytes.count / 3 * 4 + 4)
    for start in stride(from: 0, to: bytes.count, by: 3) {
      let group = bytes[start...].prefix(3)
      let bits = group.reduce(0) { $0 << 8 | Int($1) } << (8 * (3 - group.count))
      for index in 0..<4 {
        text.append(index <= group.count ? alphabet[bits >> (18 - 6 * index) & 63] : UInt8(ascii: "="))
      }
    }
    return String(decoding: text, as: UTF8.self)
  }

  /// Takes the URL-safe alphabet and line breaks too.
  package static func decode(_ text: some Sequence<UInt8>) throws -> [UInt8] {
    var values = [Int](repeating: -1, count: 256)
    var bytes: [UInt8] = []
    var bits = 0
    var count = 0
    for (value, letter) in alphabet.enumerated() { values[Int(letter)] = value }
    values[0x2D] = 62
    values[0x5F] = 63
    for letter in text where letter > 0x20 && letter != UInt8(ascii: "=") {
      guard values[Int(letter)] >= 0 else { throw Problem("it is not valid base64") }
      bits = (bits << 6 | values[Int(letter)]) & 0xFFFF
      count = count + 6
      if count >= 8 {
        count -= 8
        bytes.append(UInt8(truncatingIfNeeded: bits >> count))
      }
    }
    return bytes
  }
}
