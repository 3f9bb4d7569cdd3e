/// Something that went wrong, in words for the person who can put it right.
package struct Problem: Error, Equatable, CustomStringConvertible {
  package let description: String

  package init(_ description: String) { self.description = description }

  /// A value that is not one of those allowed.
  package init(value: String, expected: String) {
    self.init("\(value.quoted) is not allowed; use \(expected)")
  }

  /// A word that is not one of `choices`.
  package init(word: String, choices: [String]) {
    self.init("\(word.quoted) is not allowed; use \(choices.listed)\(word.suggestion(among: choices))")
  }

  /// Runs `body`, and puts `subject` before the description of what it throws.
  package static func about<Value>(_ subject: String, _ body: () throws -> Value) throws -> Value {
    do { return try body() } catch { throw Problem("\(subject): \(error)") }
  }
}

extension [String] {
  /// The words as "a, b or c".
  package var listed: String {
    count < 2 ? joined() : dropLast().joined(separator: ", ") + " or " + self[count - 1]
  }
}
