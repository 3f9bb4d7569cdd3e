/// Lays text out: fonts for each cluster, line breaks, the ellipsis, and cached glyphs.
package final class Typesetter {
  private struct GlyphKey: Hashable {
    /// The font file, the size, the weight, the phase and the glyph, packed so that hashing is quick.
    let bits: SIMD2<UInt64>

    func hash(into hasher: inout Hasher) { hasher.combine(bits.x ^ (bits.y &* 0x9E37_79B9_7F4A_7C15)) }
  }

  package let catalog: FontCatalog
  private let freeType: FreeType = FreeType()
  private let shaper: Shaper = Shaper()
  private var faces: Cache<FontFile, FontFace?> = Cache(capacity: 24)
  private var glyphs: Cache<GlyphKey, Glyph> = Cache(capacity: 2 << 20)

  package init(catalog: FontCatalog) { self.catalog = catalog }

  var cacheCosts: (faces: Int, glyphBytes: Int) { (faces.cost, glyphs.cost) }

  func trim() {
    faces.clear()
    glyphs.clear()
  }

  /// Whether `text` can be laid out with no search for fonts.
  func isReady(for text: String, in request: Font.Request) -> Bool {
    guard catalog.knows(FontCatalog.Query(request: request)) else { return false }
    guard !text.utf8.allSatisfy({ $0 < 0x80 }), let primary = face(catalog.file(for: request)) else { return true }
    let paragraph = Paragraph(text[...])
    return paragraph.clusters.allSatisfy {
      fallback(for: $0, in: paragraph, primary: primary, request: request).map(catalog.knows) ?? true
    }
  }

  /// Has the catalog find every font that `text` needs.
  func findFonts(for text: String, in request: Font.Request) {
    guard let primary = face(catalog.file(for: request)) else { return }
    _ = faces(for: Paragraph(text[...]), primary: primary, request: request)
  }

  /// At most `lines` lines, none wider than `width` unless a single character is.
  package func layOut(_ text: String, font: Font, width: Int, lines: Int) -> TextBlock {
    var block = TextBlock()
    guard !text.isEmpty, let primary = face(catalog.file(for: font.request)) else { return block }
    let paragraphs = text.trimmed.utf8.split(separator: 0x0A, maxSplits: lines, omittingEmptySubsequences: false)
    for (index, bytes) in paragraphs.enumerated() where block.lines.count < lines {
      let paragraph = Paragraph(Substring(bytes))
      layOut(
        paragraph, font: font, primary: primary, width: Double(width), lines: lines,
        hasMore: index + 1 < paragraphs.count, in: &block)
    }
    return block
  }

  private func layOut(
    _ paragraph: Paragraph, font: Font, primary: FontFace, width: Double, lines: Int, hasMore: Bool,
    in block: inout TextBlock
  ) {
    let count = paragraph.clusters.count
    let fonts = faces(for: paragraph, primary: primary, request: font.request)
    let whole = shaper.shape(paragraph, 0..<count, faces: fonts, size: font.size)
    var advances = [Double](repeating: 0, count: count)
    for glyph in whole { advances[glyph.cluster] += glyph.advance }
    let breaks = advances.reduce(0, +) > width ? paragraph.breaks : []
    /// Where a line from `start` must end to stay within `room`; trailing spaces are free.
    func limit(from start: Int, room: Double) -> Int {
      var used = 0.0
      return (start..<count).first {
        used += advances[$0]
        return used > room && !paragraph.isSpace($0)
      } ?? count
    }
    func trimmed(_ range: Range<Int>) -> Range<Int> {
      range.lowerBound..<(range.last { !paragraph.isSpace($0) }.map { $0 + 1 } ?? range.lowerBound)
    }

    var start = 0
    repeat {
      var end = limit(from: start, room: width)
      if block.lines.count + 1 == lines, end < count || hasMore {
        let kept = trimmed(start..<limit(from: start, room: width - font.size))
        let cut = paragraph.truncated(to: kept)
        let dots = face(for: cut.clusters[kept.upperBound], in: cut, primary: primary, request: font.request)
        let cutFonts = Array(fonts[..<kept.upperBound]) + [dots]
        let range = start..<kept.upperBound + 1
        return add(
          shaper.shape(cut, range, faces: cutFonts, size: font.size), range, of: cut, faces: cutFonts, font: font,
          to: &block)
      }
      if end < count { end = (start..<end).last { breaks[$0] }.map { $0 + 1 } ?? max(end, start + 1) }
      let range = trimmed(start..<end)
      let shaped = range.count == count ? whole : shaper.shape(paragraph, range, faces: fonts, size: font.size)
      add(shaped, range, of: paragraph, faces: fonts, font: font, to: &block)
      start = end
    } while start < count && block.lines.count < lines
  }

  private func add(
    _ shaped: [ShapedGlyph], _ range: Range<Int>, of paragraph: Paragraph, faces: [FontFace], font: Font,
    to block: inout TextBlock
  ) {
    var line = TextBlock.Line(shaped: shaped, clusters: range, isRightToLeft: paragraph.isRightToLeft)
    line.glyphs.reserveCapacity(shaped.count)
    // Capitals sit in the middle of the line, which grows only for ink that would touch its neighbours.
    var above = (font.size * (Font.lineSpacing + 0.72) / 2).whole
    var below = font.lineHeight - above
    var pen = 0.0
    let slack = (font.size * 0.1).whole
    let look = UInt64((font.size * 64).whole) << 3 | (font.request.isBold ? 4 : 0)
    var current: (face: FontFace, key: UInt64, isColor: Bool)?
    for glyph in shaped {
      let face = faces[glyph.cluster]
      if face !== current?.face { current = (face, UInt64(truncatingIfNeeded: face.file.hashValue), face.isColor) }
      let quarters = ((pen + glyph.offset.x) * 4).whole
      let phase = current?.isColor == true ? 0 : quarters & 3
      let rise = glyph.offset.y.whole
      let key = GlyphKey(bits: SIMD2(current?.key ?? 0, (look | UInt64(phase)) << 32 | UInt64(glyph.id)))
      var image = glyphs[key]
      if image == nil {
        let drawn = face.render(glyph.id, size: font.size, phase: phase, bold: font.request.isBold)
        image = glyphs.keep(drawn, for: key, cost: drawn.byteCount)
      }
      pen += glyph.advance
      guard let image, image.height > 0 else { continue }
      line.glyphs.append((image, quarters >> 2, rise))
      if image.picture == nil {
        (above, below) = (max(above, image.top + rise - slack), max(below, image.height - image.top - rise - slack))
      }
    }
    (line.width, line.baseline) = (max(0, pen.rounded(.up).whole), block.size.height + above)
    block.size = Size(width: max(block.size.width, line.width), height: line.baseline + below)
    block.lines.append(line)
  }

  private func faces(for paragraph: Paragraph, primary: FontFace, request: Font.Request) -> [FontFace] {
    if primary.hasASCII, paragraph.scalars.allSatisfy({ $0 < 0x7F }) {
      return Array(repeating: primary, count: paragraph.clusters.count)
    }
    return paragraph.clusters.map { face(for: $0, in: paragraph, primary: primary, request: request) }
  }

  private func face(for cluster: Paragraph.Cluster, in paragraph: Paragraph, primary: FontFace, request: Font.Request)
    -> FontFace
  {
    fallback(for: cluster, in: paragraph, primary: primary, request: request).flatMap { face(catalog.answer($0)) }
      ?? primary
  }

  /// What to ask the catalog for a cluster; nil if the primary font serves.
  private func fallback(
    for cluster: Paragraph.Cluster, in paragraph: Paragraph, primary: FontFace, request: Font.Request
  ) -> FontCatalog.Query? {
    if !cluster.isEmoji, cluster.range.allSatisfy({ primary.has(paragraph.scalars[$0]) }) { return nil }
    let drawn = paragraph.scalars[cluster.range].filter {
      $0 != 0x0A && Unicode.Scalar($0)?.properties.isDefaultIgnorableCodePoint == false
    }
    if drawn.isEmpty || (!cluster.isEmoji && drawn.allSatisfy(primary.has)) { return nil }
    return FontCatalog.Query(request: request, scalars: drawn, isEmoji: cluster.isEmoji)
  }

  private func face(_ file: FontFile?) -> FontFace? {
    guard let file else { return nil }
    if let known = faces[file] { return known }
    return faces.keep(try? FontFace(file, freeType: freeType), for: file)
  }
}
