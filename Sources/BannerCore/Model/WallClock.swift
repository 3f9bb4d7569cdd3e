/// Unix times. A board with no clock battery starts in 1970, and its clock jumps when the network comes.
extension Time {
  /// Where the wall clock of a script starts: noon UTC on 1 January 2030.
  package static let scriptEpoch: Time = .seconds(1_893_499_200)
  /// The end of the year 9999.
  package static let latestUnixSeconds: Double = 253_402_300_799

  /// Whether a clock that reads this has been set. It is the start of 2020.
  package var isPlausibleUnixTime: Bool { self >= .seconds(1_577_836_800) }

  /// Reads Unix seconds or RFC 3339.
  package static func unixSeconds(parsing text: String) throws -> Double {
    guard let seconds = Double(decimal: text) ?? unixSeconds(rfc3339: text.trimmed.uppercased()),
      (0...latestUnixSeconds).contains(seconds)
    else {
      throw Problem(value: text, expected: "Unix seconds (not milliseconds), or a time such as 2030-01-01T12:00:00Z")
    }
    return seconds
  }

  private static func unixSeconds(rfc3339 text: String) -> Double? {
    let bytes = Array(text.utf8)
    func matches(_ pattern: String, at start: Int) -> Bool {
      bytes.count >= start + pattern.utf8.count
        && zip(bytes.dropFirst(start), pattern.utf8).allSatisfy { $1 == 0x30 ? (0x30...0x39).contains($0) : $0 == $1 }
    }
    func number(at start: Int, digits: Int = 2) -> Int {
      bytes[start..<start + digits].reduce(0) { $0 * 10 + Int($1) - 0x30 }
    }

    guard matches("0000-00-00", at: 0), matches("T00:00:00", at: 10) || matches(" 00:00:00", at: 10),
      let days = daysSince1970(year: number(at: 0, digits: 4), month: number(at: 5), day: number(at: 8)),
      number(at: 11) < 24, number(at: 14) < 60, number(at: 17) <= 60
    else { return nil }
    let fraction = matches(".0", at: 19) ? bytes[20...].prefix { (0x30...0x39).contains($0) } : []
    let zone = fraction.isEmpty ? 19 : 20 + fraction.count
    var offset = 0
    if bytes.count == zone + 6, matches("+00:00", at: zone) || matches("-00:00", at: zone) {
      guard number(at: zone + 1) < 24, number(at: zone + 4) < 60 else { return nil }
      offset = (number(at: zone + 1) * 60 + number(at: zone + 4)) * (matches("-", at: zone) ? -60 : 60)
    } else if bytes.count != zone + 1 || !matches("Z", at: zone) {
      return nil
    }
    let whole = days * 86_400 + number(at: 11) * 3600 + number(at: 14) * 60 + number(at: 17) - offset
    return Double(whole) + (Double("0." + String(decoding: fraction, as: UTF8.self)) ?? 0)
  }

  /// Nil if there is no such date.
  private static func daysSince1970(year: Int, month: Int, day: Int) -> Int? {
    func leapYears(through year: Int) -> Int { year / 4 - year / 100 + year / 400 }
    let february = 28 + leapYears(through: year) - leapYears(through: year - 1)
    let lengths = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
    guard (1...12).contains(month), (1...lengths[month - 1]).contains(day) else { return nil }
    let leapDays = leapYears(through: year - 1) - leapYears(through: 1969)
    return (year - 1970) * 365 + leapDays + lengths.prefix(month - 1).reduce(0, +) + day - 1
  }
}

/// A span of each day, such as `22:00-07:00`. It includes its start and not its end.
package struct DailySpan: Equatable, Sendable {
  private let start: Int
  private let end: Int

  package init(parsing text: String) throws {
    let minutes = text.split { "-–—".contains($0) }.map { part -> Int? in
      guard let (hours, minutes) = String(part).trimmed.parted(at: ":"), let hour = UInt8(hours),
        let minute = UInt8(minutes),
        minute < 60, hour < 24 || (hour == 24 && minute == 0)
      else { return nil }
      return Int(hour) * 60 + Int(minute)
    }
    guard minutes.count == 2, let start = minutes[0], let end = minutes[1], start != end else {
      throw Problem(value: text, expected: "two different times of day, such as 22:00-07:00")
    }
    self.start = start
    self.end = end
  }

  func contains(minute: Int) -> Bool { start < end ? (start..<end).contains(minute) : minute >= start || minute < end }
}
