import Glibc
import KioskBanner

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
      let (config, problems) = try Config.read(orUsual: path)
      try writeAll(Array(problems.map { $0 + "\n" }.joined().utf8), to: STDERR_FILENO, name: "standard error")
      guard problems.isEmpty else { throw AlreadyReported() }
      warn(about: Theme(config).warnings)
      if path == nil, Files.status(Config.defaultPath) == nil {
        return try say("There is no \(Config.defaultPath), so the defaults apply.")
      }
      try say("\((path ?? Config.defaultPath).printable): no problems")
    }
  }
}
