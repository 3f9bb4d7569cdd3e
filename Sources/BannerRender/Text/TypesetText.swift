/// Text that has been broken into lines, with every glyph drawn and placed.
package struct TypesetText {
  struct Line {
    var glyphs: [(image: Glyph, x: Int, y: Int)] = []
    /// What was shaped, and the clusters of its paragraph that it holds.
    let shaped: [ShapedGlyph]
    let clusters: Range<Int>
    let isRightToLeft: Bool
    var width: Int = 0
    /// From the top of the block.
    var baseline: Int = 0
  }

  var lines: [Line] = []
  package internal(set) var size: Size = Size(width: 0, height: 0)

  func draw(
    on picture: Picture, in frame: Rect, _ alignment: Style.Alignment, color: Color, clip: Rect,
    picturesToo: Bool = true
  ) {
    for line in lines {
      let spare = frame.width - line.width
      let keepsRight = alignment == .right || (alignment == .auto && line.isRightToLeft)
      let left = frame.x + (alignment == .center ? spare / 2 : keepsRight ? spare : 0)
      for (image, x, y) in line.glyphs {
        let x = left + x + image.left
        let y = frame.y + line.baseline - y - image.top
        if let mask = image.mask { picture.fill(mask, with: color, x: x, y: y, clip: clip) }
        if picturesToo, let emoji = image.picture { picture.draw(emoji, x: x, y: y, clip: clip) }
      }
    }
  }
}
