import CLinux
import Glibc

extension input_event {
  package init(_ type: Int32, _ code: Int32, _ value: Int32) {
    self.init()
    (self.type, self.code, self.value) = (UInt16(truncatingIfNeeded: type), UInt16(truncatingIfNeeded: code), value)
  }
}

extension Descriptor {
  /// Writes input events, and the report that ends their frame.
  func write(frame events: [input_event]) {
    guard !events.isEmpty else { return }
    _ = (events + [input_event(EV_SYN, SYN_REPORT, 0)]).withUnsafeBytes { Glibc.write(raw, $0.baseAddress, $0.count) }
  }

  /// An axis of an input device; nil if it has no range.
  func axis(_ code: Int32) -> input_absinfo? {
    var info = input_absinfo()
    return kn_evdev_axis(raw, code, &info) >= 0 && info.maximum > info.minimum ? info : nil
  }
}

extension input_absinfo {
  private var span: Double { Double(maximum) - Double(minimum) + 1 }

  var unit: Double { (Double(value) - Double(minimum)) / span }

  func value(atUnit unit: Double) -> Int32 {
    Int32(clamping: Int(minimum) + (unit * span).whole).clamped(to: minimum...maximum)
  }

  /// A value that the kernel will take for neither a repeat of `value` nor noise around it.
  func far(from value: Int32) -> Int32 { Int(value) - Int(minimum) < Int(maximum) - Int(value) ? maximum : minimum }
}

/// What the kernel last reported of a device. It drops a value that repeats the last, so a reader that missed some
/// events, as the app does during a grab, would put later touches in the wrong slot or place.
struct EvdevState {
  private struct Axis {
    let code: Int32
    let info: input_absinfo
    /// One for each slot, or for a single-touch axis, just one.
    var values: [Int32]

    /// Events that leave the axis at its value, whatever it holds now.
    func rewriting(slot: Int) -> [input_event] {
      [info.far(from: values[slot]), values[slot]].map { input_event(EV_ABS, code, $0) }
    }
  }

  private var slot: Int
  private let slotCount: Int
  private var single: [Axis]
  private var multiple: [Axis]
  /// Whether a finger, a button or a key is down.
  let isInUse: Bool

  init(_ device: Descriptor) {
    let slots = device.axis(ABS_MT_SLOT)
    let count = slots.map { Int(min($0.maximum, 255)) + 1 } ?? 0
    func slotValues(_ code: Int32) -> [Int32] {
      var values = [code] + [Int32](repeating: -1, count: count)
      kn_evdev_slots(device.raw, &values, count)
      return Array(values.dropFirst())
    }
    (slot, slotCount) = (Int(slots?.value ?? 0), count)
    single = [ABS_X, ABS_Y].compactMap { code in
      device.axis(code).map { Axis(code: code, info: $0, values: [$0.value]) }
    }
    multiple = (count == 0 ? [] : [ABS_MT_POSITION_X, ABS_MT_POSITION_Y]).compactMap { code in
      device.axis(code).map { Axis(code: code, info: $0, values: slotValues(code)) }
    }
    var keys = [UInt8](repeating: 0, count: 96)
    kn_evdev_keys(device.raw, &keys, keys.count)
    isInUse = keys.contains { $0 != 0 } || (count > 0 && slotValues(ABS_MT_TRACKING_ID).contains { $0 >= 0 })
  }

  /// The selected slot and every position, as one list. It may be set only to a list of the same length.
  var values: [Int32] {
    get { [Int32(clamping: slot)] + (single + multiple).flatMap(\.values) }
    set {
      var rest = newValue.dropFirst()
      func refilled(_ axis: Axis) -> Axis {
        defer { rest = rest.dropFirst(axis.values.count) }
        return Axis(code: axis.code, info: axis.info, values: Array(rest.prefix(axis.values.count)))
      }
      slot = max(0, Int(newValue[0]))
      single = single.map(refilled)
      multiple = multiple.map(refilled)
    }
  }

  /// Events that bring the kernel from `current` back to this state. Selecting a slot takes a changed value in it, so
  /// the selected one goes last.
  func restoration(from current: EvdevState) -> [input_event] {
    var slots = (0..<slotCount).filter { current.positions(in: $0) != positions(in: $0) }
    if slot < slotCount, !slots.isEmpty || current.slot != slot { slots = slots.filter { $0 != slot } + [slot] }
    let isSingleStale = current.single.map(\.values) != single.map(\.values)
    return slots.flatMap { index in
      [input_event(EV_ABS, ABS_MT_SLOT, Int32(index))] + multiple.flatMap { $0.rewriting(slot: index) }
    }
      + (isSingleStale ? single.flatMap { $0.rewriting(slot: 0) } : [])
  }

  private func positions(in slot: Int) -> [Int32] { multiple.flatMap { $0.values.dropFirst(slot).prefix(1) } }
}
