/// The numbers that banners with no id are given.
package struct Numbering: Sendable {
  /// Far from the small numbers that senders choose, and within the signed 32 bits that libnotify prints.
  package static let live: Numbering = Numbering(range: 1_000_000_000...Int(Int32.max))
  /// A script counts from 1, so that it can name its own banners.
  package static let script: Numbering = Numbering(range: 1...Int.max - 1)

  private let range: ClosedRange<Int>
  package private(set) var next: Int

  private init(range: ClosedRange<Int>) {
    self.range = range
    next = range.lowerBound
  }

  /// Goes on from `number`, or from the start if that is not one of ours.
  mutating func resume(at number: Int) { next = range.contains(number) ? number : range.lowerBound }
}
