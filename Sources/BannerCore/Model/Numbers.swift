extension Double {
  /// Reads a plain, finite decimal number; `nan`, `inf` and hexadecimal are not numbers to a user.
  package init?(decimal text: some StringProtocol) {
    let text = String(text).trimmed
    guard text.utf8.allSatisfy({ "0123456789+-.eE".utf8.contains($0) }), let value = Double(text), value.isFinite
    else { return nil }
    self = value
  }

  package init(parsing text: String, in range: ClosedRange<Double>) throws {
    guard let value = Double(decimal: text), range.contains(value) else {
      throw Problem(value: text, expected: "a number from \(range.lowerBound.plain) to \(range.upperBound.plain)")
    }
    self = value
  }

  /// The number with no ".0" on a whole one.
  package var plain: String { Int(exactly: self).map { String($0) } ?? description }

  /// The nearest whole number. It saturates instead of trapping.
  package var whole: Int { isNaN ? 0 : Int(clamped(to: -4e15...4e15).rounded()) }
}

extension Int {
  package init(parsing text: String, in range: ClosedRange<Int>) throws {
    guard let value = Int(text.trimmed), range.contains(value) else {
      throw Problem(value: text, expected: "a whole number from \(range.lowerBound) to \(range.upperBound)")
    }
    self = value
  }
}

extension Bool {
  package init(parsing text: String) throws {
    switch text.keyword {
    case "true", "yes", "on", "1": self = true
    case "false", "no", "off", "0": self = false
    default: throw Problem(word: text, choices: ["true", "false", "yes", "no"])
    }
  }
}

extension Comparable {
  @inlinable package func clamped(to range: ClosedRange<Self>) -> Self {
    min(max(self, range.lowerBound), range.upperBound)
  }
}
