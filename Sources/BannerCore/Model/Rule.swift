/// Changes or skips the banners that match it.
package struct Rule: Equatable, Sendable {
  package var app: String?
  package var title: String?
  package var body: String?
  package var urgency: Urgency?
  package var changes: [BannerField: JSON] = [:]
  package var skips: Bool?

  package init() {}

  func matches(_ banner: Banner) -> Bool {
    (urgency ?? banner.urgency) == banner.urgency
      && [(app, banner.app ?? ""), (title, banner.title), (body, banner.body)].allSatisfy { glob, text in
        glob.map(text.matches(glob:)) ?? true
      }
  }
}

extension [Rule] {
  /// The banner after every rule that matches, in order; nil if it is to be skipped.
  package func applied(to original: Banner) throws -> Banner? {
    var banner = original
    var isSkipped = false
    var warnings: [String] = []
    for rule in self where rule.matches(banner) {
      for field in BannerField.allCases {
        if let value = rule.changes[field] { try banner.set(field, to: value, warnings: &warnings) }
      }
      isSkipped = rule.skips ?? isSkipped
    }
    return isSkipped ? nil : banner
  }
}
