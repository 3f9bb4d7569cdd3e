import BannerDaemon

/// An option. Parsing, `--help`, the man page and completion all come from these.
struct Flag: Sendable {
  let short: Character?
  let name: String
  /// What its value is called; nil if it takes none.
  let value: String?
  let help: String
  var choices: [String] = []
  /// The field of `show` that it sets.
  var field: BannerField?

  init(
    _ short: Character?, _ name: String, _ value: String?, _ help: String, choices: [String] = [],
    field: BannerField? = nil
  ) {
    self.short = short
    self.name = name
    self.value = value
    self.help = help
    self.choices = choices
    self.field = field
  }

  static let directory: Flag = Flag(
    nil, "dir", "DIR", "The runtime directory; else $KIOSK_NOTIFY_DIR, else \(RuntimePath.usual).")
  static let json: Flag = Flag(nil, "json", nil, "Print JSON, for programs.")
  static let config: Flag = Flag(nil, "config", "FILE", "The config; else \(Config.defaultPath).")
  static let onlyConfig: Flag = Flag(nil, "config", "FILE", "The config; without this, none is read.")
  static let size: Flag = Flag(nil, "size", "WxH", "The screen's size in pixels; 800x480 if not given.")
  static let output: Flag = Flag("o", "output", "FILE", "The PNG file to write; - is standard output.")
}

struct Subcommand: Sendable {
  let name: String
  /// What follows the options.
  var operands: String = ""
  let summary: String
  var flags: [Flag] = []
  /// How many words it takes besides options.
  var count: ClosedRange<Int> = 0...0
  /// What its first word may be.
  var choices: [String] = []
  let examples: [String]
  let run: @Sendable (Arguments) throws -> Void

  var invocation: String { name == "notify-send" ? name : "kiosk-notify " + name }

  /// Its own flags, and those that every subcommand has.
  var allFlags: [Flag] {
    flags + [.directory, Flag(flags.contains { $0.short == "h" } ? "?" : "h", "help", nil, "Show this help.")]
  }
}
