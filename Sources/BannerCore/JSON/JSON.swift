/// A JSON value. Objects keep their order, and numbers their spelling, so a long numeric id stays exact.
package enum JSON: Equatable, Sendable {
  case null
  case bool(Bool)
  case number(String)
  case string(String)
  case array([JSON])
  case object([Member])

  package struct Member: Equatable, Sendable {
    package let name: String
    package let value: JSON

    package init(name: String, value: JSON) {
      self.name = name
      self.value = value
    }
  }
}

extension JSON {
  /// An object of those members that are not nil.
  package static func compact(_ members: KeyValuePairs<String, (any JSONValue)?>) -> JSON {
    .object(members.compactMap { name, value in value.map { Member(name: name, value: $0.json) } })
  }

  /// This object with the members of another after its own.
  package func adding(_ other: JSON) -> JSON { .object(members + other.members) }
  package func adding(_ members: KeyValuePairs<String, (any JSONValue)?>) -> JSON { adding(.compact(members)) }
  package func removing(_ name: String) -> JSON { .object(members.filter { $0.name != name }) }

  package subscript(name: String) -> JSON? { members.last { $0.name == name }?.value }

  package var members: [Member] { if case .object(let members) = self { members } else { [] } }
  package var items: [JSON] { if case .array(let items) = self { items } else { [] } }
  package var text: String? { try? scalar() }
  package var integer: Int? { text.flatMap { Int($0) } }

  /// A string, number or boolean, as text.
  package func scalar() throws -> String {
    switch self {
    case .string(let text), .number(let text): return text
    case .bool(let flag): return String(flag)
    default: throw Problem(value: summary, expected: "a string or a number")
    }
  }

  internal var summary: String { if case .string(let text) = self { text } else { line } }
}

/// What can be written as JSON.
package protocol JSONValue {
  var json: JSON { get }
}

extension JSON: JSONValue { package var json: JSON { self } }
extension String: JSONValue { package var json: JSON { .string(self) } }
extension Bool: JSONValue { package var json: JSON { .bool(self) } }
extension Int: JSONValue { package var json: JSON { .number(String(self)) } }
extension Double: JSONValue { package var json: JSON { isFinite ? .number(plain) : .string(description) } }
extension Array: JSONValue where Element: JSONValue { package var json: JSON { .array(map(\.json)) } }
extension Rect: JSONValue {
  package var json: JSON { .compact(["x": x, "y": y, "width": width, "height": height]) }
}
