/// Makes cards, and keeps the pieces that they share.
package final class Painter {
  private struct PlateKey: Hashable {
    let plate: Plate
    let size: Size
  }
  private struct IconKey: Hashable {
    let icon: BuiltInIcon
    let side: Int
  }

  package let typesetter: Typesetter
  /// The images that styles name.
  let stylePictures: [ImageSource: Picture]
  private var plates: Cache<PlateKey, Picture> = Cache(capacity: 2 << 20)
  private var icons: Cache<IconKey, Mask> = Cache(capacity: 1 << 20)

  package init(fonts: FontCatalog, stylePictures: [ImageSource: Picture] = [:]) {
    typesetter = Typesetter(catalog: fonts)
    self.stylePictures = stylePictures
  }

  package func card(for content: CardContent) -> any Card { PaintedCard(content, painter: self) }

  /// Gives back what is only worth keeping while banners show. A plate or two is small, and slow to make again.
  package func trim() {
    if plates.cost > 192 << 10 { plates.clear() }
    icons.clear()
    typesetter.trim()
  }

  /// Draws a plate whose card is at `frame`.
  func draw(_ plate: Plate, at frame: Rect, on picture: Picture, blending: Bool = true) {
    guard !frame.isEmpty, picture.bounds.contains(frame.grown(by: plate.bleed)) else { return }
    let key = PlateKey(plate: plate, size: plate.sampleSize(for: frame.size))
    let sample = plates[key] ?? plate.render(key.size)
    if plates[key] == nil { plates.keep(sample, for: key, cost: sample.byteCount + 128) }
    picture.stretch(sample, over: frame.grown(by: plate.bleed), blending: blending)
  }

  func mask(of icon: BuiltInIcon, side: Int) -> Mask {
    let key = IconKey(icon: icon, side: side)
    return icons[key] ?? icons.keep(Icon(icon).mask(side: side), for: key, cost: side * side + 128)
  }
}
