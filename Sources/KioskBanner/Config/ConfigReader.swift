/// Turns an INI file into a `Config`, noting every mistake with its line.
package struct ConfigReader {
  /// The keys of each section that has no name.
  package static let keys: [String: [String]] = [
    "display": ["backend", "device", "output", "rotation", "scale", "alpha", "dirty", "users", "wake"],
    "touch": ["mode", "device", "slop", "space"],
    "banners": [
      "style", "critical-style", "position", "timeout", "max-visible", "max-wait", "history", "icon-dirs", "fonts",
      "icon-font",
    ],
    "center": ["enabled", "handle-width"],
    "bar": ["style", "position"],
    "storage": ["dir", "log"],
    "words": Words.Key.words,
  ]

  package private(set) var config: Config = Config()
  /// Both are in the order of their lines.
  package private(set) var problems: [ConfigProblem] = []
  package private(set) var warnings: [ConfigProblem] = []
  private let directory: String
  private let styles: StyleReader

  /// Relative paths are taken from `directory`.
  package init(_ ini: INI, directory: String) {
    self.directory = directory
    styles = StyleReader(ini.sections) { Self.locate(icon: $0, from: directory) }
    config.settings.styles = styles.styles
    var notes = styles.notes
    let ends = ini.sections.dropFirst().map(\.line) + [.max]
    for (section, end) in zip(ini.sections, ends) {
      let hasBrokenLine = ini.problems.contains { (section.line..<end).contains($0.line) }
      read(section, hasBrokenLine: hasBrokenLine, notes: &notes)
    }
    problems = (ini.problems + notes.problems).sorted { $0.line < $1.line }
    warnings = (ini.warnings + notes.warnings).sorted { $0.line < $1.line }
  }

  private mutating func read(_ section: INI.Section, hasBrokenLine: Bool, notes: inout ConfigNotes) {
    let kind = section.kind == "centre" ? "center" : section.kind
    if kind == "style" {
      if section.name.isEmpty { notes.refuse("a style needs a name, as in [style mine]", at: section.line) }
    } else if kind == "rule" {
      let problemCount = notes.problems.count
      let reader = RuleReader(styles: styles) { [directory] in Self.locate(icon: $0, from: directory) }
      let rule = reader.read(section, notes: &notes)
      // Without one of its conditions a rule would match too much, and might skip an alarm.
      if !hasBrokenLine, notes.problems.count == problemCount { config.rules.append(rule) }
    } else if kind == "hook" {
      let problemCount = notes.problems.count
      let hook = Hook(section, directory: directory, notes: &notes)
      if !hasBrokenLine, notes.problems.count == problemCount { config.hooks.append(hook) }
    } else if let keys = Self.keys[kind] {
      if !section.name.isEmpty {
        notes.refuse("[\(kind)] takes no name, but has \(section.name.quoted)", at: section.line)
      }
      for value in section.values { notes.attempt(value, keys: keys) { try set(kind, value.key, to: value.text) } }
    } else {
      let kinds = Self.keys.keys.sorted() + ["style", "rule", "hook"]
      notes.refuse("unknown section \(kind.quoted)\(kind.suggestion(among: kinds))", at: section.line)
    }
  }

  private mutating func set(_ section: String, _ key: String, to text: String) throws {
    let isAuto = text.keyword == "auto"
    let chosen = isAuto || text.isEmpty ? nil : text
    switch (section, key) {
    case ("display", "backend"): config.display.backend = try BackendChoice(parsing: text)
    case ("display", "device"): config.display.device = chosen
    case ("display", "output"): config.display.outputs = OutputChoice(parsing: text)
    case ("display", "users"): config.users = text.split { $0 == "," || $0.isWhitespace }.map(String.init)
    case ("display", "wake"): config.settings.wake = try .init(parsing: text)
    case ("display", "rotation"):
      guard isAuto || Rotation(rawValue: text) != nil else {
        throw Problem(word: text, choices: ["auto"] + Rotation.words)
      }
      config.display.rotation = Rotation(rawValue: text)
    case ("display", "scale"): config.settings.scale = isAuto ? nil : try Double(parsing: text, in: 0.25...16)
    case ("display", "alpha"): config.display.alpha = try .init(parsing: text)
    case ("display", "dirty"): config.display.dirty = isAuto ? nil : try Bool(parsing: text)
    case ("touch", "mode"): config.touch.mode = try .init(parsing: text)
    case ("touch", "device"): config.touch.device = chosen
    case ("touch", "slop"): config.settings.slop = try Length(parsing: text)
    case ("touch", "space"): config.touch.space = try .init(parsing: text)
    case ("banners", "style"): config.settings.style = try styles.name(parsing: text)
    case ("banners", "critical-style"): config.settings.criticalStyle = try styles.name(parsing: text)
    case ("banners", "position"): config.settings.position = try Position(parsing: text)
    case ("banners", "timeout"): config.settings.timeout = try Timeout.parse(text) ?? Settings().timeout
    case ("banners", "max-visible"): config.settings.maxVisible = try Int(parsing: text, in: 1...16)
    case ("banners", "max-wait"): config.settings.maxWait = try Timeout.parse(text) ?? Settings().maxWait
    case ("banners", "history"): config.settings.history = try Int(parsing: text, in: 0...Limits.history)
    case ("banners", "icon-dirs"): config.iconDirectories = paths(text)
    case ("banners", "fonts"):
      config.fonts = paths(text)
      for path in config.fonts { try FontCatalog.requireFont(at: path) }
    case ("banners", "icon-font"):
      if let chosen { try FontCatalog.requireFont(at: chosen.resolved(from: directory)) }
      config.iconFont = chosen?.resolved(from: directory) ?? IconFont.usualPath
    case ("center", "enabled"): config.settings.isCenterEnabled = try Bool(parsing: text)
    case ("center", "handle-width"): config.settings.handleWidth = try Length(parsing: text)
    case ("storage", "dir") where text.keyword == "none": config.storage.place = .memory
    case ("storage", "dir"): config.storage.place = chosen.map { .directory($0.resolved(from: directory)) } ?? .auto
    case ("storage", "log"): config.storage.keepsLog = try Bool(parsing: text)
    case ("words", _): config.settings.words[try Words.Key(parsing: key)] = text
    case ("bar", "style"): config.settings.barStyle = try styles.name(parsing: text)
    default:
      guard let position = Position(rawValue: text.keyword), position == .top || position == .bottom else {
        throw Problem(word: text, choices: ["top", "bottom"])
      }
      config.settings.barPosition = position
    }
  }

  /// Commas or colons part a list; spaces do too, unless they are in a name that exists.
  private func paths(_ text: String) -> [String] {
    let quotes: Set<Character> = ["\"", "'"]
    return text.split { $0 == "," || $0 == ":" }.flatMap { item -> [String] in
      let whole = String(item).trimmed.filter { !quotes.contains($0) }
      let words = whole.split(separator: " ").map(String.init)
      let isList =
        Files.status(whole.resolved(from: directory)) == nil
        && words.allSatisfy { $0.hasPrefix("/") || Files.status($0.resolved(from: directory)) != nil }
      return (isList ? words : [whole]).filter { !$0.isEmpty }.map { $0.resolved(from: directory) }
    }
  }

  /// An icon's path in the config is relative to the config.
  private static func locate(icon text: String, from directory: String) -> String {
    let beside = text.resolved(from: directory)
    return IconSource(text)?.image != nil && Files.status(beside) != nil ? beside : text
  }
}
