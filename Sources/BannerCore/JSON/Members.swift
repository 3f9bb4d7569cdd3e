/// Reading what the daemon wrote. It may be of another release, so a member that is missing has a default.
extension JSON {
  func string(_ name: String) -> String { self[name]?.text ?? "" }
  func count(_ name: String) -> Int { self[name]?.integer ?? 0 }
  func real(_ name: String) -> Double? { self[name]?.text.flatMap { Double($0) } }
  func flag(_ name: String) -> Bool { self[name] == .bool(true) }
  func word<Word: Keyword>(_ name: String) -> Word? { self[name]?.text.flatMap(Word.init(rawValue:)) }
  func list<Item>(_ name: String, _ read: (JSON) -> Item) -> [Item] { self[name]?.items.map(read) ?? [] }
}

extension Size: JSONValue {
  package var json: JSON { .compact(["width": width, "height": height]) }

  init?(json: JSON?) {
    guard let width = json?["width"]?.integer, let height = json?["height"]?.integer else { return nil }
    self.init(width: width, height: height)
  }
}

extension Rect {
  init?(json: JSON?) {
    guard let json, let size = Size(json: json) else { return nil }
    self.init(x: json.count("x"), y: json.count("y"), size: size)
  }
}
