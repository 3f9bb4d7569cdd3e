/// Nobody hears of a change until it is safe. Saves are numbered, and a message waits for the one that covers it.
final class SaveGate {
  /// The save that will cover what happens now.
  private(set) var next: Int = 1
  /// The last that is over.
  private(set) var passed: Int = 0

  /// Returns the number of the save that starts now.
  func begin() -> Int {
    next += 1
    return next - 1
  }

  func pass(_ number: Int) { passed = max(passed, number) }
}
