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

  /// A config as it was read. Each note is `FILE:LINE: message`, and the rest of the file still counts.
  package struct Reading {
    package var config: Config = .builtIn
    package var problems: [String] = []
    package var warnings: [String] = []
  }

  package static func read(_ path: String) throws -> Reading {
    let directory = Files.realPath(path.parentPath) ?? path.parentPath
    let reader = ConfigReader(INI(try Files.read(path, limit: 1 << 20)), directory: directory)
    func describe(_ note: ConfigProblem) -> String { "\(path.printable):\(note.line): \(note.message)" }
    return Reading(
      config: reader.config, problems: reader.problems.map(describe), warnings: reader.warnings.map(describe))
  }

  /// Reads the file given, or else the usual one, which need not exist.
  package static func read(orUsual path: String?) throws -> Reading {
    path == nil && Files.isMissing(defaultPath) ? Reading() : try read(path ?? defaultPath)
  }

  /// Reads a file that must have no mistakes; with no path, gives the built-in config.
  package static func strict(_ path: String?) throws -> Reading {
    let reading = try path.map(read) ?? Reading()
    guard reading.problems.isEmpty else { throw Problem(reading.problems.joined(separator: "\n")) }
    return reading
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
