/// The `[display]` section of the config.
package struct DisplayOptions: Equatable, Sendable {
  package enum Alpha: String, Keyword, Sendable { case auto, premultiplied, straight }

  package var backend: BackendChoice = .auto
  package var device: String?
  package var output: String?
  /// Nil follows the panel.
  package var rotation: Rotation?
  package var alpha: Alpha = .auto
  /// Whether to tell the driver of each change; nil goes by the driver's name.
  package var dirty: Bool?

  package init() {}
}

/// The `[touch]` section of the config.
package struct TouchOptions: Equatable, Sendable {
  package enum Mode: String, Keyword, Sendable {
    case whileVisible = "while-visible"
    case always, off
  }

  /// What a device's calibrated coordinates are relative to.
  package enum Space: String, Keyword, Sendable { case panel, picture }

  package var mode: Mode = .whileVisible
  package var device: String?
  package var space: Space = .panel

  package init() {}
}

/// How banners should reach the screen.
package enum BackendChoice: Equatable, Sendable {
  case auto, drm, drmOwn, fbdev
  case offscreen(Size)

  package static let words: [String] = ["auto", "drm", "drm-own", "fbdev", "offscreen:WxH"]

  package init(parsing text: String) throws {
    switch text.keyword {
    case "auto": self = .auto
    case "drm": self = .drm
    case "drm-own": self = .drmOwn
    case "fbdev": self = .fbdev
    case let word where word.hasPrefix("offscreen:"): self = .offscreen(try Size(parsing: String(word.dropFirst(10))))
    default: throw Problem(word: text, choices: Self.words)
    }
  }

  package var isOffscreen: Bool { if case .offscreen = self { true } else { false } }
}
