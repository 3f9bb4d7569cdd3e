import BannerDaemon

/// `--help`, the man page and bash completion.
enum Help {
  static var overview: String {
    let rows = Program.subcommands.map { ($0.name, String($0.summary.prefix { $0 != "." })) }
    return """
      kiosk-notify: \(Program.summary)

      Usage: kiosk-notify SUBCOMMAND [OPTIONS]

      \(columns(rows))

      Examples:
      \(Subcommand.send.examples.map { "  " + $0 }.joined(separator: "\n"))
        echo 'Door open' > \(RuntimePath.usual)/fifo

      Each subcommand has --help of its own. --version prints the version.
      """
  }

  static func text(for subcommand: Subcommand) -> String {
    """
    Usage: \(usage(of: subcommand))

    \(wrapped(subcommand.summary, width: 100).joined(separator: "\n"))

    Options:
    \(columns(subcommand.allFlags.map { (($0.short == nil ? "    " : "") + spelling(of: $0), description(of: $0)) }))

    Examples:
    \(subcommand.examples.map { "  " + $0 }.joined(separator: "\n"))
    """
  }

  static var manual: String {
    func roff(_ text: String) -> String {
      "\\&" + text.map { $0 == "\\" ? "\\e" : $0 == "-" ? "\\-" : $0 == "'" ? "\\(aq" : String($0) }.joined()
    }
    func entry(_ term: String, _ text: String) -> String { ".TP\n.B \"\(roff(term))\"\n\(roff(text))" }
    let sections = Program.subcommands.map { subcommand in
      ([".SS \"\(roff(usage(of: subcommand)))\"", roff(subcommand.summary)]
        + subcommand.flags.map { entry(spelling(of: $0), description(of: $0)) }
        + [".PP", ".EX"] + subcommand.examples.map(roff) + [".EE"]).joined(separator: "\n")
    }
    return """
      .TH KIOSK\\-NOTIFY 1 "" "kiosk\\-notify \(Release.version)"
      .SH NAME
      kiosk\\-notify \\- \(Program.summary)
      .SH SYNOPSIS
      .B kiosk\\-notify
      .I SUBCOMMAND
      .RI [ OPTIONS ]
      .SH DESCRIPTION
      The daemon slides banners over an unmodified app that runs on Wayland, X11, DRM or the framebuffer.
      The other subcommands talk to it. Run under the name notify\\-send, the program is
      .BR send ,
      and takes the options of libnotify.
      \(entry(spelling(of: .directory), Flag.directory.help))
      .SH SUBCOMMANDS
      \(sections.joined(separator: "\n"))
      .SH FILES
      \(entry(Config.defaultPath, "The config."))
      \(entry(RuntimePath.usual + "/fifo", "Takes a title or a JSON command on each line."))
      \(entry(RuntimePath.usual + "/socket", "The same, with replies and events."))
      \(entry("/usr/share/doc/kiosk-notify", "The manual."))
      .SH EXIT STATUS
      0 done, 1 failed or refused, 2 usage.
      """
  }

  static var completion: String {
    let cases = Program.subcommands.map { subcommand in
      let values = subcommand.allFlags.filter { $0.value != nil }.map { flag in
        let names = [flag.short.map { "-\($0)" }, "--" + flag.name].compactMap { $0 }.joined(separator: "|")
        return "        \(names)) words='\(flag.choices.joined(separator: " "))' ;;\n"
      }
      let flags = subcommand.allFlags.map { "--" + $0.name }.joined(separator: " ")
      return """
            \(subcommand.name))
              case $previous in
        \(values.joined())        *) if [[ $current == -* ]]; then words='\(flags)'; else words='\(subcommand.choices.joined(separator: " "))'; fi ;;
              esac ;;
        """
    }
    return """
      # shellcheck shell=bash
      _kiosk_notify() {
        local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=''
        ((COMP_CWORD == 1)) && words='\(Program.subcommands.map(\.name).joined(separator: " ")) --help --version'
        ((COMP_CWORD > 1)) && case ${COMP_WORDS[1]} in
      \(cases.joined(separator: "\n"))
        esac
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
      }
      complete -o default -F _kiosk_notify kiosk-notify
      """
  }

  private static func usage(of subcommand: Subcommand) -> String {
    "\(subcommand.invocation) [OPTIONS] \(subcommand.operands)".trimmed
  }

  private static func spelling(of flag: Flag) -> String {
    (flag.short.map { "-\($0), " } ?? "") + "--" + flag.name + (flag.value.map { " " + $0 } ?? "")
  }

  private static func description(of flag: Flag) -> String {
    flag.help + (flag.choices.isEmpty || flag.help.hasSuffix(".") ? "" : " \(flag.choices.listed).")
  }

  private static func columns(_ rows: [(String, String)]) -> String {
    let width = (rows.map(\.0.count).max() ?? 0) + 4
    return rows.map { term, text in
      ("  " + term).padded(to: width) + wrapped(text, width: 100 - width).joined(separator: "\n" + "".padded(to: width))
    }.joined(separator: "\n")
  }

  private static func wrapped(_ text: String, width: Int) -> [String] {
    text.split(separator: " ").reduce(into: []) { lines, word in
      if let last = lines.last, last.count + word.count < width {
        lines[lines.count - 1] += " " + word
      } else {
        lines.append(String(word))
      }
    }
  }
}

extension Subcommand {
  static var manual: Subcommand {
    Subcommand(name: "manual", summary: "Print the man page.", examples: ["kiosk-notify manual | man -l -"]) { _ in
      try say(Help.manual)
    }
  }

  static var completion: Subcommand {
    Subcommand(
      name: "completion", summary: "Print the bash completion script.", examples: ["source <(kiosk-notify completion)"]
    ) { _ in
      try say(Help.completion)
    }
  }
}
