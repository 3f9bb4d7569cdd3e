import BannerDaemon

extension Banner {
  /// The banner with a local image decoded here, and put in a `data:` URI. That spares the daemon the work, and the
  /// banner can be sent again after the file has gone.
  func withImageInline(warnings: inout [String]) -> Banner {
    var outgoing = OutgoingBanner(self)
    if let file = outgoing.iconFile, let source = iconImage {
      do {
        let picture = try IconLoader(directories: [], isConfined: false).load(
          source, from: file, longestSide: Limits.imageSide)
        outgoing.banner.icon = try picture.dataURI(isSymbolic: source.isSymbolic)
      } catch {
        outgoing.dropIcon(because: error)
      }
    }
    warnings += outgoing.warnings
    return outgoing.banner
  }
}
