import CLinux
import Glibc

/// A banner that is ready to send. The daemon may not open the caller's files, and no line may be longer than its
/// limit, so such an icon is opened here, with the caller's rights.
package struct OutgoingBanner {
  package var banner: Banner
  /// The icon's file, if the daemon could not get at it by itself.
  package private(set) var iconFile: Descriptor?
  package private(set) var warnings: [String] = []

  package init(_ given: Banner) {
    banner = given
    banner.title = given.title.asBannerText
    banner.body = given.body.asBannerText
    guard let source = given.iconImage else { return }
    do { iconFile = try Problem.about(source.subject) { try Self.open(source) } } catch { dropIcon(because: error) }
    if iconFile != nil, let short = source.textOnceDecoded { banner.icon = short }
  }

  package mutating func dropIcon(because error: any Error) {
    warnings.append("\(error)")
    banner.icon = banner.title.trimmed.isEmpty && banner.body.trimmed.isEmpty ? BuiltInIcon.bell.rawValue : nil
    iconFile = nil
  }

  /// A name or a relative path that is not here may be beneath the daemon's `icon-dirs`.
  private static func open(_ source: ImageSource) throws -> Descriptor? {
    switch source {
    case .data(let uri):
      guard uri.utf8.count > Limits.commandBytes * 3 / 4 else { return nil }
      return try Files.inMemory(ImageSource.bytes(inURI: uri), name: "icon")
    case .named(let name): return Files.status(name)?.kind == S_IFREG ? try Files.openRegular(name) : nil
    case .file(let path):
      let isLocal = path.hasPrefix("/") || path.hasPrefix(".") || Files.status(path) != nil
      return isLocal ? try Files.openRegular(path) : nil
    }
  }
}
