import BannerDaemon
import Glibc

/// The subcommands that look for trouble, and exit 1 if they find any.
extension Subcommand {
  static var doctor: Subcommand {
    Subcommand(
      name: "doctor",
      summary: "Say what this machine can do, and what stands in the way. It changes nothing, and sees most as root.",
      flags: [.json, .config], examples: ["sudo kiosk-notify doctor"]
    ) { arguments in
      let diagnosis = Diagnosis(directory: arguments["dir"], configPath: arguments["config"])
      if arguments.has("json") {
        try say(diagnosis.json.line)
      } else {
        try say(table: diagnosis.facts.map { [$0.subject, $0.text] })
        try say("")
        try say(table: diagnosis.verdicts.map { [$0.works ? "ok" : "NO", $0.subject, $0.detail] })
      }
      if !diagnosis.verdicts.allSatisfy(\.works) { throw AlreadyReported() }
    }
  }

  static var checkConfig: Subcommand {
    Subcommand(
      name: "check-config", operands: "[FILE]",
      summary: "List every problem in a config. Each is given as FILE:LINE: message.", flags: [.config],
      count: 0...1, examples: ["kiosk-notify check-config my.ini"]
    ) { arguments in
      let path = arguments.operands.first ?? arguments["config"]
      let reading = try Config.read(orUsual: path)
      let lines = reading.problems.map { $0 + "\n" }.joined()
      try writeAll(Array(lines.utf8), to: STDERR_FILENO, name: "standard error")
      let warnings = Theme(reading).warnings
      warn(about: warnings)
      guard reading.problems.isEmpty else { throw AlreadyReported() }
      if path == nil, Files.status(Config.defaultPath) == nil {
        return try say("There is no \(Config.defaultPath), so the defaults apply.")
      }
      let verdict =
        warnings.isEmpty ? "no problems" : "usable, with \(warnings.count) warning\(warnings.count == 1 ? "" : "s")"
      try say("\((path ?? Config.defaultPath).printable): \(verdict)")
    }
  }
}
