import BannerDaemon

/// A subcommand's words, parsed as GNU tools do: `--name=value`, `-abc`, options anywhere, and `--` to end them.
struct Arguments {
  private(set) var options: [(flag: Flag, value: String)] = []
  private(set) var operands: [String] = []

  init(_ words: [String], for subcommand: Subcommand) throws {
    let flags = subcommand.allFlags
    var rest = words[...]
    func value(for flag: Flag, attached: String?) throws -> String {
      guard let name = flag.value else {
        guard attached == nil else { throw UsageError("--\(flag.name) takes no value") }
        return ""
      }
      guard let value = attached ?? rest.popFirst() else { throw UsageError("--\(flag.name) needs a value (\(name))") }
      return value
    }
    func unknown(_ word: String) -> UsageError {
      let hint = word.hasPrefix("--") ? word.suggestion(among: flags.map { "--" + $0.name }) : ""
      return UsageError(
        "unknown option \(word.quoted)\(hint)"
          + (subcommand.count.upperBound > 0 ? "; put -- before text that starts with -" : ""))
    }
    while let word = rest.popFirst() {
      if word == "--" {
        operands += rest
        rest = []
      } else if word.hasPrefix("--") {
        let parts = word.parted(at: "=")
        let name = parts?.head ?? word
        guard let flag = flags.first(where: { "--" + $0.name == name }) else { throw unknown(name) }
        options.append((flag, try value(for: flag, attached: parts?.tail)))
      } else if word.hasPrefix("-"), word != "-" {
        var letters = word.dropFirst()
        while let letter = letters.popFirst() {
          guard let flag = flags.first(where: { $0.short == letter }) else { throw unknown("-\(letter)") }
          options.append(
            (flag, try value(for: flag, attached: flag.value == nil || letters.isEmpty ? nil : String(letters))))
          if flag.value != nil { break }
        }
      } else {
        operands.append(word)
      }
    }
    guard !has("help") else { return }
    if operands.count < subcommand.count.lowerBound {
      throw UsageError("\(subcommand.name) needs \(subcommand.operands)")
    }
    if let extra = operands.dropFirst(subcommand.count.upperBound).first {
      throw UsageError(
        "\(extra.quoted) is one word too many"
          + (subcommand.count.upperBound > 0 ? "; put quotes around text with spaces" : ""))
    }
  }

  func has(_ name: String) -> Bool { self[name] != nil }
  func all(_ name: String) -> [String] { options.filter { $0.flag.name == name }.map(\.value) }
  subscript(name: String) -> String? { all(name).last }

  func value<Value>(_ name: String, _ parse: (String) throws -> Value) throws -> Value? {
    try self[name].map { text in try Self.usage("--\(name)") { try parse(text) } }
  }

  /// Runs `body`, and makes what it throws a usage error.
  static func usage<Value>(_ subject: String, _ body: () throws -> Value) throws -> Value {
    do { return try body() } catch { throw UsageError("\(subject): \(error)") }
  }

  func screenSize() throws -> Size { try value("size", Size.init(parsing:)) ?? Size(width: 800, height: 480) }

  func connect() throws -> Client { try Client(directory: self["dir"]) }

  /// Sends one command, prints its warnings, and returns its reply.
  @discardableResult
  func request(_ command: Command) throws -> Reply {
    let reply = try connect().request(command)
    warn(about: reply.warnings)
    return reply
  }

  /// A way to write the file of `-o`.
  func output() throws -> ([UInt8]) throws -> Void {
    guard let path = self["output"] else { throw UsageError("name the file to write, with -o FILE.png") }
    return { path == "-" ? try writeAll($0, to: 1, name: "standard output") : try Files.write($0, to: path) }
  }
}
