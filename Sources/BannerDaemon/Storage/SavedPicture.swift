/// A saved image is its width, its height and its premultiplied pixels, each a little-endian 32-bit word. Encoding a
/// PNG would be too slow for the loop.
extension Picture {
  var savedBytes: [UInt8] {
    [UInt32(size.width), UInt32(size.height)].withUnsafeBytes(Array.init)
      + UnsafeRawBufferPointer(start: pixels, count: byteCount)
  }

  package convenience init?(saved bytes: [UInt8]) {
    guard bytes.count > 8 else { return nil }
    let sides = [0, 4].map { offset in
      Int(bytes.withUnsafeBytes { $0.loadUnaligned(fromByteOffset: offset, as: UInt32.self) })
    }
    guard sides.allSatisfy((1...Limits.largeImageSide).contains), bytes.count == 8 + sides[0] * sides[1] * 4 else {
      return nil
    }
    self.init(unfilled: Size(width: sides[0], height: sides[1]))
    UnsafeMutableRawBufferPointer(start: pixels, count: byteCount).copyBytes(from: bytes[8...])
  }
}
