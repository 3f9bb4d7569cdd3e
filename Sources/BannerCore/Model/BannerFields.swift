/// The fields of `show`. Commands, rules, flags and saved state all set a banner through this one table.
package enum BannerField: String, Keyword, Sendable {
  case id, title, body, message, style, urgency, timeout, icon, progress, actions, position
  case background, foreground, touch, font, height, app, transient, tag, resident, output, overflow, expires
  case image, qr, countdown, width, primary
  case iconColor = "icon-color"
  case defaultTimeout = "default-timeout"

  /// Whether its value is any text. Every other field has a value of some kind, which cannot be blank.
  var isFreeText: Bool {
    [.id, .title, .body, .message, .style, .icon, .font, .app, .tag, .output, .image, .qr, .primary].contains(self)
  }
}

/// A field whose value could not be read.
package struct UnreadableField: Sendable {
  package let field: BannerField
  package let problem: Problem

  /// Its sender may have meant an alarm, so the banner is kept.
  var makesSticky: Bool { field == .timeout || field == .urgency }

  package var warning: String {
    "\(problem); " + (makesSticky ? "the banner stays until it is dismissed" : "the banner shows without it")
  }
}

extension Banner {
  /// Reads a banner from the fields of an object. It throws only if that leaves nothing to draw.
  package init(fields: Fields, warnings: inout [String]) throws {
    self.init()
    let problems = set(fields, warnings: &warnings)
    guard hasContent else { throw problems.first?.problem ?? Problem(Self.noContent) }
    warnings += problems.map(\.warning)
  }

  /// Sets those of an object's fields that a banner has.
  package mutating func set(_ fields: Fields, warnings: inout [String]) -> [UnreadableField] {
    let values = fields.members.compactMap { name, value in BannerField(rawValue: name).map { ($0, value) } }
    return set(values, warnings: &warnings)
  }

  /// Sets each field that can be read, and returns the others. Those cost only themselves, and never an alarm.
  package mutating func set(_ values: [(field: BannerField, value: JSON)], warnings: inout [String])
    -> [UnreadableField]
  {
    var unreadable: [UnreadableField] = []
    for (field, value) in values {
      do { try set(field, to: value, warnings: &warnings) } catch {
        unreadable.append(UnreadableField(field: field, problem: Problem("\(error)")))
      }
    }
    if unreadable.contains(where: \.makesSticky) { timeout = .never }
    return unreadable
  }

  package mutating func set(_ field: BannerField, to value: JSON, warnings: inout [String]) throws {
    if case .string(let text) = value, !field.isFreeText, text.trimmed.isEmpty { return }
    try Problem.about(field.rawValue) {
      if field == .actions {
        actions = try Action.list(from: value, warnings: &warnings)
        return
      }
      let text = try value.scalar()
      switch field {
      case .id: id = try text.asName()
      case .title: title = text.asBannerText
      case .body, .message: body = text.asBannerText
      case .style: style = try text.asName().map { StyleName($0) }
      case .urgency: urgency = try Urgency(parsing: text)
      case .timeout:
        timeout = try Timeout.parse(text)
        if let doubt = Time.doubt(about: text, under: Timeout.shortestBare) { warnings.append("timeout: " + doubt) }
      case .defaultTimeout: defaultTimeout = try Timeout.parse(text)
      case .icon: icon = text.isEmpty ? nil : text
      case .progress:
        isBusy = text.keyword == Self.busyWord
        progress = isBusy ? nil : try Self.percent(parsing: text)
      case .position: position = try Position(parsing: text)
      case .background: background = try Color(parsing: text)
      case .foreground: foreground = try Color(parsing: text)
      case .touch: touch = try TouchMode(parsing: text)
      case .font: font = try text.drawable.asName()
      case .height: height = try Length.parseOrAuto(text)
      case .app: app = text.isEmpty ? nil : text.cut(toBytes: Limits.nameBytes).drawable
      case .transient: isTransient = try Bool(parsing: text)
      case .tag: tag = text.isEmpty ? nil : text.cut(toBytes: Limits.nameBytes)
      case .resident: isResident = try Bool(parsing: text)
      case .output: output = try text.trimmed.asName()
      case .overflow: overflow = try TextOverflow(parsing: text)
      case .expires: expires = try Time.unixSeconds(parsing: text)
      case .image: image = text.utf8.count < 64 && ["", "none"].contains(text.keyword) ? nil : text
      // No code holds as much as is left after this cut, so a cut text is never shown.
      case .qr: qr = text.isEmpty ? nil : text.cut(toBytes: Limits.textBytes)
      case .countdown:
        countdown = .microseconds(try Time(parsing: text).micros)
        if let doubt = Time.doubt(about: text, under: 1000) { warnings.append("countdown: " + doubt) }
      case .width:
        width = try Length.parseOrAuto(text)
        fitsContent = width == nil
      case .primary: primary = try text.trimmed.asName()
      case .iconColor: iconColor = try Color(parsing: text)
      case .actions: break
      }
    }
  }

  private static func percent(parsing text: String) throws -> Double {
    guard let value = try? Double(parsing: text.hasSuffix("%") ? String(text.dropLast()) : text, in: 0...100) else {
      throw Problem(value: text, expected: "a number from 0 to 100, or \(busyWord)")
    }
    return value
  }

  /// The banner as the fields of `show`, leaving out those at their default.
  package var json: JSON {
    .compact([
      "id": id, "title": title, "body": body.isEmpty ? nil : body, "style": style?.name,
      "urgency": isUrgencyGiven ? urgency.rawValue : nil, "timeout": timeout?.text, "icon": icon,
      "progress": isBusy ? Self.busyWord.json : progress?.json, "actions": actions.isEmpty ? nil : actions.map(\.json),
      "position": position?.rawValue,
      "background": background?.text, "foreground": foreground?.text, "touch": touch?.rawValue, "font": font,
      "height": height?.text, "app": app, "transient": isTransient ? true : nil, "tag": tag,
      "resident": isResident ? true : nil, "output": output, "overflow": overflow?.rawValue, "expires": expires,
      "image": image, "qr": qr,
      "countdown": countdownSpan.map { (Double($0.micros) / 1000).plain + "ms" },
      "width": width?.text ?? (fitsContent ? "auto" : nil),
      "primary": primary, "icon_color": iconColor?.text, "default_timeout": defaultTimeout?.text,
    ])
  }
}

extension Action {
  /// Reads `KEY=LABEL`, or a label alone, whose key is its place in the list.
  package init(parsing text: String, index: Int) throws {
    let (key, label) = text.parted(at: "=") ?? ("", text)
    try self.init(checking: key.trimmed, label: label, index: index)
  }

  private init(checking key: String, label: String, index: Int) throws {
    let label = label.cut(toBytes: Limits.nameBytes).drawable.trimmed
    guard !label.isEmpty else { throw Problem("button \(index + 1) has no label") }
    self.init(key: try key.asName() ?? String(index), label: label)
  }

  package var json: JSON { .compact(["key": key, "label": label]) }

  package static func list(from value: JSON, warnings: inout [String]) throws -> [Action] {
    guard case .array(let items) = value else {
      throw Problem(value: value.summary, expected: #"a list such as [{"key":"yes","label":"Restart"}]"#)
    }
    if items.count > Limits.actions {
      warnings.append("actions: \(items.count) buttons were given; only the first \(Limits.actions) show")
    }
    return try items.prefix(Limits.actions).enumerated().map { index, item in
      guard case .object = item else { return try Action(parsing: item.scalar(), index: index) }
      let fields = try Fields(item)
      warnings += fields.warnings(known: ["key", "label"])
      let key = try fields["key"]?.scalar() ?? ""
      return try Action(checking: key, label: fields["label"]?.scalar() ?? key, index: index)
    }
  }
}

extension String {
  /// A title or a body. The first cut bounds the work, and leaves room for the escapes that are dropped.
  package var asBannerText: String { cut(toBytes: 8 * Limits.textBytes).drawable.cut(toBytes: Limits.textBytes) }

  /// An id, a key or the like, which must match exactly and so cannot be cut; nil if it is empty.
  func asName() throws -> String? {
    guard utf8.count <= Limits.nameBytes else {
      throw Problem(value: self, expected: "\(Limits.nameBytes) bytes at most")
    }
    return isEmpty ? nil : self
  }
}
