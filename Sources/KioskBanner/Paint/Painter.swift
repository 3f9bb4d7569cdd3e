/// Turns cards into faces, and keeps the pieces that they share.
package final class Painter {
  private struct PlateKey: Hashable {
    let plate: Plate
    let size: Size
  }
  private struct IconKey: Hashable {
    let name: String
    let side: Int
  }

  package let typesetter: Typesetter
  /// The images that styles name, by that name.
  let stylePictures: [String: Picture]
  private var plates: Cache<PlateKey, Picture> = Cache(capacity: 2 << 20)
  private var icons: Cache<IconKey, Mask> = Cache(capacity: 1 << 20)

  package init(fonts: FontCatalog, stylePictures: [String: Picture] = [:]) {
    (typesetter, self.stylePictures) = (Typesetter(catalog: fonts), stylePictures)
  }

  package func face(for card: Card) -> any Face { CardFace(layout: CardLayout(card, painter: self), painter: self) }

  /// Gives back what is only worth keeping while banners show. A plate or two is small, and slow to make again.
  func trim() {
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

  func mask(ofIcon name: String, side: Int) -> Mask? {
    let key = IconKey(name: name, side: side)
    return icons[key]
      ?? BuiltInIcon(named: name).map { icons.keep(Icon($0).mask(side: side), for: key, cost: side * side + 128) }
  }
}
