import BannerDaemon

extension OutgoingBanner {
  /// A banner from the command line or the bus. An SVG file is converted. A local icon is decoded here, and put in a
  /// `data:` URI: that spares the daemon the work, and the banner can be sent again after the file has gone.
  init(converting given: Banner) {
    self.init(given)
    for (slot, opened) in attachments.images {
      guard let source = given.source(of: slot) else { continue }
      do {
        let file = try SVG.convertIfNeeded(opened, source: source, slot: slot)
        attachments.images[slot] = slot == .image ? file : nil
        if slot == .icon { banner.icon = try Self.iconURI(source, from: file) }
      } catch {
        drop(slot, because: error)
      }
    }
  }

  static func iconURI(_ source: ImageSource, from file: Descriptor) throws -> String {
    let picture = try IconLoader(directories: [], isConfined: false).load(
      source, from: file, longestSide: Limits.imageSide)
    return try picture.dataURI(isSymbolic: source.isSymbolic)
  }
}
