import Glibc

/// Everything that the config file decides.
package struct Config: Equatable, Sendable {
  package static let defaultPath: String = "/etc/kiosk-notify/config.ini"
  package static let builtIn: Config = ConfigReader(INI([]), directory: "/").config

  package var settings: Settings = Settings()
  package var display: DisplayOptions = DisplayOptions()
  package var touch: TouchOptions = TouchOptions()
  /// The names or numbers of those who may attach a session, besides those who always may.
  package var users: [String] = []
  package var iconDirectories: [String] = ["/etc/kiosk-notify/icons", "/usr/share/icons", "/usr/share/pixmaps"]
  package var fonts: [String] = []
  package var iconFont: String = IconFont.usualPath
  package var rules: [Rule] = []
  package var hooks: [Hook] = []
  package var storage: StorageOptions = StorageOptions()

  /// A config as it was read. Each note is `FILE:LINE: message`, and the rest of the file still counts.
  package struct Reading {
    package var config: Config
    package var problems: [String]
    package var warnings: [String]

    package init(config: Config = .builtIn, problems: [String] = [], warnings: [String] = []) {
      self.config = config
      self.problems = problems
      self.warnings = warnings
    }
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
