/// A span of time, or a moment on the monotonic clock, in whole microseconds.
package struct Time: Comparable, Hashable, Sendable {
  package var micros: Int

  package static let zero: Time = Time(micros: 0)
  /// The longest span that a user may give; it keeps every sum far from overflow.
  package static let longest: Time = .seconds(366 * 86_400)

  package init(micros: Int) { self.micros = micros }

  /// Reads a bare number of milliseconds, or a number with `ms`, `s`, `m`, `min` or `h`.
  package init(parsing text: String) throws {
    let word = text.keyword
    let units: [(String, Double)] = [("ms", 0.001), ("s", 1), ("min", 60), ("m", 60), ("h", 3600), ("", 0.001)]
    for (suffix, unit) in units where word.hasSuffix(suffix) {
      guard let count = Double(decimal: word.dropLast(suffix.count)), count >= 0,
        count * unit <= Time.longest.seconds
      else { break }
      self.init(micros: max((count * unit * 1e6).whole, count > 0 ? 1 : 0))
      return
    }
    throw Problem(value: text, expected: "milliseconds, or a time such as 1.5s or 2m, up to a year")
  }
}

extension Time {
  package static func seconds(_ count: Double) -> Time { Time(micros: (count * 1e6).whole) }
  package static func milliseconds(_ count: Int) -> Time { Time(micros: count * 1000) }
  package var seconds: Double { Double(micros) / 1e6 }
  package var wholeSecondsUp: Int { (micros + 999_999) / 1_000_000 }

  package static func < (left: Time, right: Time) -> Bool { left.micros < right.micros }
  package static func + (left: Time, right: Time) -> Time { Time(micros: left.micros + right.micros) }
  package static func - (left: Time, right: Time) -> Time { Time(micros: left.micros - right.micros) }

  /// A warning if `text` is a number with no unit, and so small that its writer probably meant seconds.
  package static func doubt(about text: String, under least: Double) -> String? {
    guard let count = Double(decimal: text), count > 0, count < least else { return nil }
    return "\(count.plain) means \(count.plain) milliseconds; for seconds, write \(count.plain)s"
  }

  /// The earlier of two deadlines, either of which may be absent.
  package static func earliest(_ first: Time?, _ second: Time?) -> Time? {
    guard let first, let second else { return first ?? second }
    return min(first, second)
  }
}

/// How long a banner stays. It counts only while the banner is fully in view and untouched.
public enum Timeout: Hashable, Sendable {
  /// The banner is sticky: it stays until something dismisses it.
  case never
  /// The banner leaves after this long, which must be a year at most.
  case after(Duration)

  /// A command's timeout of fewer milliseconds than this gets a warning, unless it has its unit.
  package static let shortestBare: Double = 100

  /// Reads a timeout; nil stands for the default.
  package static func parse(_ text: String) throws -> Timeout? {
    if text.keyword == "never" { return .never }
    if text.keyword == "default" || Double(decimal: text) == -1 { return nil }
    guard let span = try? Time(parsing: text) else {
      throw Problem(value: text, expected: "milliseconds, a time such as 1.5s or 2m (up to a year), never, or -1")
    }
    return span == .zero ? .never : .after(.microseconds(span.micros))
  }

  /// With no span, it is `never`.
  package init(span: Time?) { self = span.map { .after(.microseconds($0.micros)) } ?? .never }

  /// The span, or nil for a sticky banner.
  package var span: Time? {
    guard case .after(let duration) = self else { return nil }
    return .seconds((duration / .seconds(1)).clamped(to: 1e-6...Time.longest.seconds))
  }

  package var text: String {
    guard let span else { return "never" }
    let milliseconds = Double(span.micros) / 1000
    return milliseconds.plain + (milliseconds < Self.shortestBare ? "ms" : "")
  }
}
