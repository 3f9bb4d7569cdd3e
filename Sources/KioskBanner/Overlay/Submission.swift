/// A banner on its way to the Stage: the rules have been applied, and its image and fonts may still have to be found.
package struct Submission {
  package var banner: Banner
  var picture: Picture?
  var warnings: [String] = []
  var isSkipped: Bool = false
  /// Whether a rule gave the icon, which is then the config's and may be any file.
  var isIconTrusted: Bool = false

  /// The image that has yet to be decoded.
  var pendingImage: String? {
    guard picture == nil, !isSkipped, let icon = banner.icon, IconLoader.isImage(icon) else { return nil }
    return icon
  }

  mutating func dropImage(because reason: String) {
    picture = nil
    banner.icon = nil
    warnings.append(reason)
  }
}
