import BannerDaemon
import Glibc

/// Chooses the subcommand, runs it, and turns what it throws into a message and an exit status.
enum Program {
  static let summary: String = "notification banners over a Linux kiosk's full-screen app"

  static var subcommands: [Subcommand] {
    [
      .send, .dismiss, .list, .history, .status, .watch, .pause, .resume, .reload, .screenshot, .center, .bar, .daemon,
      .runApp, .session, .dbus, .hooks, .preview, .render, .replay, .doctor, .checkConfig, .manual, .completion,
    ]
  }

  static func run(_ words: [String]) -> Int32 {
    // Otherwise the next file that we opened would be taken for standard output.
    while case let spare = open("/dev/null", O_RDWR), spare >= 0 {
      guard spare > 2 else { continue }
      close(spare)
      break
    }
    var name = "kiosk-notify"
    do {
      guard let (subcommand, rest) = try choose(words) else { return 0 }
      name = subcommand.invocation
      let arguments = try Arguments(rest, for: subcommand)
      if arguments.has("help") { try say(Help.text(for: subcommand)) } else { try subcommand.run(arguments) }
      return 0
    } catch let mistake as UsageError {
      warn("\(mistake.message); see `\(name) --help`")
      return 2
    } catch is AlreadyReported {
      return 1
    } catch {
      for line in "\(error)".split(separator: "\n") { warn(String(line)) }
      return 1
    }
  }

  /// Nil if there is nothing more to do.
  private static func choose(_ words: [String]) throws -> (Subcommand, [String])? {
    var rest = Array(words.dropFirst())
    if words.first?.lastComponent == "notify-send" { return (.notifySend, rest) }
    // `--dir` may come before the subcommand too.
    let early = Array(rest.prefix(rest.first == "--dir" ? 2 : rest.first?.hasPrefix("--dir=") == true ? 1 : 0))
    rest.removeFirst(early.count)
    guard let word = rest.first else { throw UsageError("give a subcommand, as in `kiosk-notify send 'Door open'`") }
    if word == "help", rest.count > 1 { return try choose([""] + [rest[1], "--help"]) }
    if let subcommand = subcommands.first(where: { $0.name == (word == "centre" ? "center" : word) }) {
      return (subcommand, early + rest.dropFirst())
    }
    switch word {
    case "--help", "-h", "-?", "help": try say(Help.overview)
    case "--version", "-v", "-V", "version": try say("kiosk-notify \(Release.version)")
    default:
      let hint = word.suggestion(among: subcommands.map(\.name))
      throw UsageError("\(word.quoted) is not a subcommand\(hint); to show a banner, use `kiosk-notify send TITLE`")
    }
    return nil
  }
}

/// A command line that cannot be understood.
struct UsageError: Error {
  let message: String

  init(_ message: String) { self.message = message }
}

/// A failure that has been described already.
struct AlreadyReported: Error {}

/// Writes a line to standard output, unbuffered.
func say(_ text: String) throws { try writeAll(Array((text + "\n").utf8), to: STDOUT_FILENO, name: "standard output") }

func warn(_ text: String) {
  try? writeAll(Array("kiosk-notify: \(text.printable)\n".utf8), to: STDERR_FILENO, name: "standard error")
}

func warn(about warnings: [String]) { for warning in warnings { warn("warning: " + warning) } }
