import BannerDaemon
import Glibc

/// The subcommands that draw with no daemon and no display.
extension Subcommand {
  static var render: Subcommand {
    Subcommand(
      name: "render", operands: "TITLE [BODY]",
      summary: "Draw one banner to a file. It needs no daemon and no display.",
      flags: [.output, .size, .onlyConfig] + Flag.banner, count: 0...2,
      examples: ["kiosk-notify render -s warning --size 800x480 -o low.png 'Paper is low'"]
    ) { arguments in
      var warnings: [String] = []
      let given = try arguments.banner(warnings: &warnings)
      let size = try arguments.screenSize()
      let write = try arguments.output()
      try given.requireContent()
      let banner = try Banner(fields: Fields(given.json), warnings: &warnings)
      let theme = try theme(for: arguments)
      var files: [ImageSlot: Descriptor] = [:]
      for (slot, file) in OutgoingBanner(banner).attachments.images {
        do {
          files[slot] = try banner.source(of: slot).map { try SVG.convertIfNeeded(file, source: $0, slot: slot) }
        } catch {
          warnings.append("\(error)")
        }
      }
      let picture = try Engine.render(banner, files: files, size: size, theme: theme, warnings: &warnings)
      warn(about: warnings.filter { !theme.warnings.contains($0) })
      try write(picture.png())
    }
  }

  static var replay: Subcommand {
    Subcommand(
      name: "replay", operands: "SCRIPT",
      summary: "Run a script of commands and touches on a manual clock. A SCRIPT of - is standard input.",
      flags: [
        .size, .onlyConfig, Flag(nil, "check", nil, "Compare each snapshot with its file, instead of writing it."),
      ], count: 1...1,
      examples: ["kiosk-notify replay theme.script --size 800x480 --config theme.ini --check"]
    ) { arguments in
      let path = arguments.operands[0]
      let size = try arguments.screenSize()
      let script = try path == "-" ? Descriptor(copying: STDIN_FILENO) : Descriptor(path: path, flags: O_RDONLY)
      var lines: [UInt8] = []
      let player = try ScriptPlayer(
        size: size, theme: theme(for: arguments), goldens: GoldenFiles(isChecking: arguments.has("check"))
      ) {
        lines += $0.lineBytes
      }
      while script.waitUntilReadable(for: nil) {
        guard let bytes = try Problem.about(path, { try script.read() }) else { continue }
        player.play(bytes)
        try writeAll(lines, to: STDOUT_FILENO, name: "standard output")
        lines = []
        if bytes.isEmpty { break }
      }
      warn(about: player.refusals.map { "\(path), \($0)" })
      for failure in player.failures { warn("\(path), \(failure)") }
      if !player.failures.isEmpty { throw AlreadyReported() }
    }
  }

  private static func theme(for arguments: Arguments) throws -> Theme {
    let theme = Theme(try Config.strict(arguments["config"]))
    warn(about: theme.warnings)
    return theme
  }
}
