/// Keeps what was costly to make, up to a total cost. When it is full it starts afresh, which for what a
/// kiosk shows is nearly as good as tracking use, and free.
struct Cache<Key: Hashable, Value> {
  let capacity: Int
  private(set) var cost: Int = 0
  private var values: [Key: Value] = [:]

  init(capacity: Int) { self.capacity = capacity }

  subscript(key: Key) -> Value? { values[key] }

  @discardableResult
  mutating func keep(_ value: Value, for key: Key, cost: Int = 1) -> Value {
    guard cost <= capacity else { return value }
    if self.cost + cost > capacity { clear() }
    values[key] = value
    self.cost += cost
    return value
  }

  mutating func clear() {
    values = [:]
    cost = 0
  }
}
