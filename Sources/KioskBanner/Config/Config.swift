import Glibc

/// Everything that the config file decides.
package struct Config: Equatable, Sendable {
  package struct DisplayOptions: Equatable, Sendable {
    package enum Alpha: String, Keyword, Sendable { case auto, premultiplied, straight }

    package var backend: Backend = .auto
    package var device: String?
    package var output: String?
    /// Nil follows the panel.
    package var rotation: Rotation?
    package var alpha: Alpha = .auto
    /// Whether to tell the driver of each change; nil goes by the driver's name.
    package var dirty: Bool?
  }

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
  }

  package static let defaultPath: String = "/etc/kiosk-notify/config.ini"
  package static let builtIn: Config = ConfigReader(INI([]), directory: "/").config

  package var settings: Settings = Settings()
  package var display: DisplayOptions = DisplayOptions()
  package var touch: TouchOptions = TouchOptions()
  package var iconDirectories: [String] = ["/etc/kiosk-notify/icons", "/usr/share/icons", "/usr/share/pixmaps"]
  package var fonts: [String] = []
  package var rules: [Rule] = []

  /// Reads a file. Each mistake is described as `FILE:LINE: message`, and the rest of the file still counts.
  package static func read(_ path: String) throws -> (config: Config, problems: [String]) {
    let directory = Files.realPath(path.parentPath) ?? path.parentPath
    let reader = ConfigReader(INI(try Files.read(path, limit: 1 << 20)), directory: directory)
    return (reader.config, reader.problems.map { "\(path.printable):\($0.line): \($0.message)" })
  }

  /// Reads the file given, or else the usual one, which need not exist.
  package static func read(orUsual path: String?) throws -> (config: Config, problems: [String]) {
    path == nil && Files.status(defaultPath) == nil ? (builtIn, []) : try read(path ?? defaultPath)
  }

  /// Reads a file that must have no mistakes; with no path, gives the built-in config.
  package static func strict(_ path: String?) throws -> Config {
    guard let (config, problems) = try path.map(read) else { return builtIn }
    guard problems.isEmpty else { throw Problem(problems.joined(separator: "\n")) }
    return config
  }
}

/// How banners reach the screen.
package enum Backend: Equatable, Sendable {
  case auto, drm, drmOwn, fbdev
  case offscreen(Size)

  package init(parsing text: String) throws {
    switch text.keyword {
    case "auto": self = .auto
    case "drm": self = .drm
    case "drm-own": self = .drmOwn
    case "fbdev": self = .fbdev
    case let word where word.hasPrefix("offscreen:"): self = .offscreen(try Size(parsing: String(word.dropFirst(10))))
    default: throw Problem(word: text, choices: ["auto", "drm", "drm-own", "fbdev", "offscreen:WxH"])
    }
  }
}
