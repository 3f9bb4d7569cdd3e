/// A banner on its way to the ledger: the rules have been applied, and its image and fonts may still have to be found.
package struct IncomingBanner {
  package var banner: Banner
  var picture: Picture?
  /// The icon's file, if the sender opened it.
  var iconFile: Descriptor?
  var warnings: [String] = []
  var isSkipped: Bool = false
  /// Whether a rule gave the icon, which is then the config's and may be any file.
  var isIconTrusted: Bool = false

  /// The image that has yet to be decoded.
  package var pendingImage: ImageSource? { picture == nil && !isSkipped ? banner.iconImage : nil }

  package mutating func dropImage(because reason: String) {
    picture = nil
    iconFile = nil
    banner.icon = nil
    warnings.append(reason)
  }
}
