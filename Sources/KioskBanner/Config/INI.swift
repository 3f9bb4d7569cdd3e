/// An INI file as people save it, cut into sections and values.
package struct INI {
  package struct Value {
    let key: String
    let text: String
    let line: Int
  }

  package struct Section {
    /// The first word of the heading, in keyword form, and the rest.
    let kind: String
    let name: String
    let line: Int
    var values: [Value] = []
  }

  private(set) var sections: [Section] = []
  private(set) var problems: [ConfigProblem] = []

  package init(_ bytes: [UInt8]) {
    let text = Self.decode(bytes)
    for (index, raw) in text.split(omittingEmptySubsequences: false, whereSeparator: \.isNewline).enumerated() {
      let line = String(raw).trimmed
      guard let first = line.unicodeScalars.first, first != "#", first != ";" else { continue }
      do { try first == "[" ? open(line, at: index + 1) : add(line, at: index + 1) } catch {
        problems.append(ConfigProblem(line: index + 1, message: "\(error)"))
      }
    }
  }

  private mutating func open(_ line: String, at number: Int) throws {
    let parts = String(line.unicodeScalars.dropFirst()).parted(at: "]")
    let heading = (parts?.head ?? String(line.dropFirst())).trimmed
    let kind = heading.prefix { !$0.isWhitespace && $0 != ":" && $0 != "." }
    let name = try? Self.unquoted(String(heading.dropFirst(kind.count + 1)).trimmed, keepsHashes: true)
    // Even a broken heading opens its section, so that its keys are not blamed too.
    sections.append(Section(kind: String(kind).keyword, name: name ?? "", line: number))
    guard let rest = parts?.tail.trimmed else { throw Problem("the heading \(line.quoted) has no closing ]") }
    guard rest.isEmpty || rest.hasPrefix("#") || rest.hasPrefix(";") else {
      throw Problem("\(rest.quoted) follows the heading; put it on a line of its own")
    }
  }

  private mutating func add(_ line: String, at number: Int) throws {
    guard let separator = line.unicodeScalars.first(where: { $0 == "=" || $0 == ":" }),
      let (key, text) = line.parted(at: separator)
    else {
      throw Problem("\(line.quoted) is neither KEY = VALUE nor a [section]")
    }
    guard !sections.isEmpty else { throw Problem("\(key.trimmed.quoted) comes before any [section]") }
    let name = key.keyword
    let isProse = name.hasPrefix("match-") || ["title", "body", "message"].contains(name)
    sections[sections.count - 1].values.append(
      Value(key: name, text: try Self.unquoted(text.trimmed, keepsHashes: isProse), line: number))
  }

  /// A value without its quotes or a trailing comment. With `keepsHashes`, "Room #4" is not a comment.
  private static func unquoted(_ value: String, keepsHashes: Bool) throws -> String {
    let closers: [Character: Character] = ["\"": "\"", "'": "'", "“": "”", "‘": "’"]
    let characters = Array(value)
    func startsComment(_ index: Int) -> Bool {
      guard index > 0, characters[index] == "#" || characters[index] == ";" else { return false }
      guard characters[index - 1].isWhitespace else { return characters[index] == ";" && characters[0] == "#" }
      return !keepsHashes || characters[index] == ";" || index + 1 == characters.count
        || characters[index + 1].isWhitespace
    }
    if let closer = characters.first.flatMap({ closers[$0] }) {
      guard let end = characters.dropFirst().firstIndex(of: closer) else {
        throw Problem("\(value.quoted) has no closing quote")
      }
      let next = characters[(end + 1)...].first { !$0.isWhitespace }
      if next == nil || next == "#" || next == ";" { return String(characters[1..<end]) }
    }
    if value == "#" || value.hasPrefix("# ") || value.hasPrefix(";") { return "" }
    return String(characters[..<(characters.indices.first(where: startsComment) ?? characters.count)]).trimmed
  }

  /// UTF-8 or UTF-16, with or without a mark; anything else is taken as Latin-1.
  private static func decode(_ bytes: [UInt8]) -> String {
    var text = String(decoding: bytes, as: UTF8.self)
    let isBigEndian = bytes.starts(with: [0xFE, 0xFF]) || bytes.first == 0
    if isBigEndian || bytes.starts(with: [0xFF, 0xFE]) || bytes.dropFirst().first == 0 {
      let units = stride(from: 1, to: bytes.count, by: 2).map { UInt16(bytes[$0]) << 8 | UInt16(bytes[$0 - 1]) }
      text = String(decoding: isBigEndian ? units.map(\.byteSwapped) : units, as: UTF16.self)
    } else if !text.utf8.elementsEqual(bytes) {
      text = String(String.UnicodeScalarView(bytes.map { Unicode.Scalar($0) }))
    }
    if text.utf8.allSatisfy({ $0 < 0x80 && $0 != 0x1A }) { return text }
    let kept = text.unicodeScalars.filter { $0 != "\u{FEFF}" && $0 != "\u{200B}" && $0 != "\u{1A}" }
    return String(String.UnicodeScalarView(kept.map { $0 == "\u{A0}" ? " " : $0 }))
  }
}

/// A mistake in a config file.
package struct ConfigProblem: Equatable, Sendable {
  package let line: Int
  package let message: String
}
