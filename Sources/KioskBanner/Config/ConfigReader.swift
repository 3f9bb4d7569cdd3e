/// Turns an INI file into a `Config`, noting every mistake with its line.
package struct ConfigReader {
  /// The keys of each section that has no name.
  package static let keys: [String: [String]] = [
    "display": ["backend", "device", "output", "rotation", "scale", "alpha", "dirty"],
    "touch": ["mode", "device", "slop", "space"],
    "banners": [
      "style", "critical-style", "position", "timeout", "max-visible", "max-wait", "history", "icon-dirs", "fonts",
    ],
    "center": ["enabled", "handle-width"],
    "bar": ["style", "position"],
  ]
  package static let ruleKeys: [String] =
    ["match-app", "match-title", "match-body", "match-urgency", "skip"] + BannerField.words

  private static let builtIn: [INI.Section] = INI(Array(builtInStyles.utf8)).sections

  package private(set) var config: Config = Config()
  package private(set) var problems: [ConfigProblem]
  private let directory: String
  private var styleValues: [String: [INI.Value]] = [:]

  /// Relative paths are taken from `directory`.
  package init(_ ini: INI, directory: String) {
    (problems, self.directory) = (ini.problems, directory)
    for section in Self.builtIn + ini.sections where section.kind == "style" && !section.name.isEmpty {
      styleValues[section.name.keyword, default: []] += section.values
    }
    for name in styleValues.keys.sorted() { resolveStyle(name, path: []) }
    for (section, end) in zip(ini.sections, ini.sections.dropFirst().map(\.line) + [.max]) { read(section, end: end) }
    problems = problems.enumerated().sorted { ($0.element.line, $0.offset) < ($1.element.line, $1.offset) }.map(
      \.element)
  }

  private mutating func attempt(_ value: INI.Value, keys: [String], _ body: (inout ConfigReader) throws -> Void) {
    guard keys.contains(value.key) else {
      return note("unknown key \(value.key.quoted)\(value.key.suggestion(among: keys, always: true))", at: value.line)
    }
    do { try body(&self) } catch {
      note("\(error)".hasPrefix(value.key + ":") ? "\(error)" : "\(value.key): \(error)", at: value.line)
    }
  }

  private mutating func note(_ message: String, at line: Int) {
    problems.append(ConfigProblem(line: line, message: message))
  }

  /// `end` is the line after its last.
  private mutating func read(_ section: INI.Section, end: Int) {
    let kind = section.kind == "centre" ? "center" : section.kind
    if kind == "style" {
      if section.name.isEmpty { note("a style needs a name, as in [style mine]", at: section.line) }
    } else if kind == "rule" {
      config.rules.append(Rule())
      for value in section.values { attempt(value, keys: Self.ruleKeys) { try $0.setRule(value) } }
      // Without one of its conditions a rule would match too much, and might skip an alarm.
      if problems.contains(where: { (section.line..<end).contains($0.line) }) { config.rules.removeLast() }
    } else if let keys = Self.keys[kind] {
      if !section.name.isEmpty { note("[\(kind)] takes no name, but has \(section.name.quoted)", at: section.line) }
      for value in section.values { attempt(value, keys: keys) { try $0.set(kind, value.key, to: value.text) } }
    } else {
      let kinds = Self.keys.keys.sorted() + ["style", "rule"]
      note("unknown section \(kind.quoted)\(kind.suggestion(among: kinds, always: true))", at: section.line)
    }
  }

  private mutating func set(_ section: String, _ key: String, to text: String) throws {
    let isAuto = text.keyword == "auto"
    let chosen = isAuto || text.isEmpty ? nil : text
    switch (section, key) {
    case ("display", "backend"): config.display.backend = try Backend(parsing: text)
    case ("display", "device"): config.display.device = chosen
    case ("display", "output"): config.display.output = chosen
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
    case ("banners", "style"): config.settings.style = try styleName(text)
    case ("banners", "critical-style"): config.settings.criticalStyle = try styleName(text)
    case ("banners", "position"): config.settings.position = try Position(parsing: text)
    case ("banners", "timeout"): config.settings.timeout = try Timeout.parse(text) ?? Settings().timeout
    case ("banners", "max-visible"): config.settings.maxVisible = try Int(parsing: text, in: 1...16)
    case ("banners", "max-wait"): config.settings.maxWait = try Timeout.parse(text) ?? Settings().maxWait
    case ("banners", "history"): config.settings.history = try Int(parsing: text, in: 0...Limits.history)
    case ("banners", "icon-dirs"): config.iconDirectories = paths(text)
    case ("banners", "fonts"):
      config.fonts = paths(text)
      for path in config.fonts { _ = try FontFace(FontFile(path: path), freeType: FreeType()) }
    case ("center", "enabled"): config.settings.isCenterEnabled = try Bool(parsing: text)
    case ("center", "handle-width"): config.settings.handleWidth = try Length(parsing: text)
    case ("bar", "style"): config.settings.barStyle = try styleName(text)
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

  private func styleName(_ text: String) throws -> String {
    guard styleValues[text.keyword] != nil else { throw Problem(word: text, choices: styleValues.keys.sorted()) }
    return text.keyword
  }

  /// An icon's path in the config is relative to the config.
  private func icon(_ text: String) -> String {
    let beside = text.resolved(from: directory)
    return !text.isEmpty && IconLoader.isImage(text) && Files.status(beside) != nil ? beside : text
  }

  private mutating func setRule(_ value: INI.Value) throws {
    let last = config.rules.count - 1
    switch value.key {
    case "match-app": config.rules[last].app = value.text
    case "match-title": config.rules[last].title = value.text
    case "match-body": config.rules[last].body = value.text
    case "match-urgency": config.rules[last].urgency = try Urgency(parsing: value.text)
    case "skip": config.rules[last].skips = try Bool(parsing: value.text)
    default:
      let field = try BannerField(parsing: value.key)
      var json = JSON.string(
        field == .style ? try styleName(value.text) : field == .icon ? icon(value.text) : value.text)
      if field == .actions {
        json =
          value.text.hasPrefix("[")
          ? try JSON(parsing: Array(value.text.utf8)) : value.text.split(separator: ",").map(String.init).json
      }
      var trial = Banner()
      var warnings: [String] = []
      try trial.set(field, to: json, warnings: &warnings)
      config.rules[last].changes[field] = json
      if let warning = warnings.first { throw Problem(warning) }
    }
  }

  /// A style is its base, then its own keys. `path` holds the styles that are waiting for this one.
  @discardableResult
  private mutating func resolveStyle(_ name: String, path: [String]) -> Style {
    if let done = config.settings.styles[name] { return done }
    let values = styleValues[name] ?? []
    var base = name == "card" ? nil : name == "info" ? "card" : "info"
    if let value = values.last(where: { $0.key == "base" }) {
      attempt(value, keys: ["base"]) { reader in
        let wanted = try reader.styleName(value.text)
        guard wanted != name, !path.contains(wanted) else {
          throw Problem("\(wanted.quoted) is itself based on \(name.quoted)")
        }
        guard path.count < 32 else { throw Problem("styles may be based on each other 32 deep at most") }
        base = wanted
      }
    }
    var style = base.flatMap { path.contains($0) ? nil : resolveStyle($0, path: path + [name]) } ?? Style()
    for value in values {
      attempt(value, keys: Self.styleKeys) {
        try style.set(Style.Key(parsing: value.key), to: value.key == "icon" ? $0.icon(value.text) : value.text)
      }
    }
    config.settings.styles[name] = style
    return style
  }

  private static let styleKeys: [String] = Style.Key.words
}
