/// Premultiplied `0xAARRGGBB` pixels, row after row. It is written by its maker alone, before it is shared.
package final class Picture: @unchecked Sendable {
  package let size: Size
  package let pixels: UnsafeMutablePointer<UInt32>

  /// What keeps the pixels alive, if they are not the picture's own.
  package let owner: AnyObject?

  /// A transparent picture.
  package convenience init(size: Size) {
    self.init(unfilled: size)
    pixels.initialize(repeating: 0, count: size.width * size.height)
  }

  /// A picture whose every pixel the caller will write.
  package init(unfilled size: Size) {
    self.size = size
    pixels = .allocate(capacity: max(1, size.width * size.height))
    owner = nil
  }

  package init(size: Size, pixels: UnsafeMutablePointer<UInt32>, owner: AnyObject) {
    self.size = size
    self.pixels = pixels
    self.owner = owner
  }

  deinit { if owner == nil { pixels.deallocate() } }

  package var bounds: Rect { Rect(size: size) }
  package var byteCount: Int { size.width * size.height * 4 }

  package func row(_ y: Int) -> UnsafeMutablePointer<UInt32> { pixels + y * size.width }

  package func copy() -> Picture {
    let result = Picture(unfilled: size)
    result.pixels.initialize(from: pixels, count: size.width * size.height)
    return result
  }

  package func hasSamePixels(as other: Picture) -> Bool {
    let count = size.width * size.height
    return size == other.size && (0..<count).allSatisfy { pixels[$0] == other.pixels[$0] }
  }

  package subscript(x: Int, y: Int) -> UInt32 {
    get { row(y)[x] }
    set { row(y)[x] = newValue }
  }
}

/// Where a new picture's pixels are kept.
package protocol PictureMemory {
  /// The caller will write every pixel.
  func picture(unfilled size: Size) -> Picture
}
