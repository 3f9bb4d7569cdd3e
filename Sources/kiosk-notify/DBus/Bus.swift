import BannerDaemon
import CDBus

/// A D-Bus value, as far as notifications need them.
enum BusValue {
  case text(String)
  case number(Int)
  case bytes([UInt8])
  /// An array, a structure or a dictionary's entry.
  case list([BusValue])
  /// For sending only.
  case unsigned(UInt32)
  case texts([String])

  var text: String? {
    switch self {
    case .text(let text): text
    case .number(let number): String(number)
    default: nil
    }
  }

  var number: Int? { if case .number(let number) = self { number } else { nil } }
  var items: [BusValue] { if case .list(let items) = self { items } else { [] } }
}

/// The one owner of a libdbus message.
final class BusMessage {
  fileprivate let raw: OpaquePointer

  fileprivate init?(owning raw: OpaquePointer?, _ values: [BusValue] = []) {
    guard let raw else { return nil }
    self.raw = raw
    var cursor = DBusMessageIter()
    if !values.isEmpty { dbus_message_iter_init_append(raw, &cursor) }
    for value in values { Self.append(value, to: &cursor) }
  }

  deinit { dbus_message_unref(raw) }

  var isCall: Bool { dbus_message_get_type(raw) == DBUS_MESSAGE_TYPE_METHOD_CALL }
  var member: String { dbus_message_get_member(raw).map { String(cString: $0) } ?? "" }
  var signature: String { dbus_message_get_signature(raw).map { String(cString: $0) } ?? "" }

  var values: [BusValue] {
    var cursor = DBusMessageIter()
    return dbus_message_iter_init(raw, &cursor) == 0 ? [] : Self.read(&cursor)
  }

  private static func code(_ letter: Unicode.Scalar) -> Int32 { Int32(letter.value) }

  private static func read(_ cursor: inout DBusMessageIter) -> [BusValue] {
    var values: [BusValue] = []
    while case let type = dbus_message_iter_get_arg_type(&cursor), type != 0, values.count < Limits.jsonValues {
      values.append(read(one: Unicode.Scalar(UInt8(truncatingIfNeeded: type)), &cursor))
      dbus_message_iter_next(&cursor)
    }
    return values
  }

  private static func read(one type: Unicode.Scalar, _ cursor: inout DBusMessageIter) -> BusValue {
    if "arev".unicodeScalars.contains(type) {
      var inner = DBusMessageIter()
      dbus_message_iter_recurse(&cursor, &inner)
      guard type == "a", dbus_message_iter_get_element_type(&cursor) == code("y") else {
        let items = read(&inner)
        return type == "v" ? items.first ?? .list([]) : .list(items)
      }
      var start: UnsafePointer<UInt8>?
      var count: Int32 = 0
      withUnsafeMutablePointer(to: &start) { dbus_message_iter_get_fixed_array(&inner, $0, &count) }
      return .bytes(Array(UnsafeBufferPointer(start: start, count: Int(count))))
    }
    // Reading a descriptor would make a copy of it.
    guard type != "h" else { return .list([]) }
    var value = DBusBasicValue()
    dbus_message_iter_get_basic(&cursor, &value)
    switch type {
    case "s", "o", "g": return .text(String(cString: value.str))
    case "y": return .number(Int(value.byt))
    case "n": return .number(Int(value.i16))
    case "q": return .number(Int(value.u16))
    case "i": return .number(Int(value.i32))
    case "u", "b": return .number(Int(value.u32))
    case "d": return .number(value.dbl.whole)
    default: return .number(Int(value.i64))
    }
  }

  private static func append(_ value: BusValue, to cursor: inout DBusMessageIter) {
    switch value {
    case .unsigned(var number): dbus_message_iter_append_basic(&cursor, code("u"), &number)
    case .texts(let texts):
      var inner = DBusMessageIter()
      dbus_message_iter_open_container(&cursor, code("a"), "s", &inner)
      for text in texts { append(.text(text), to: &inner) }
      dbus_message_iter_close_container(&cursor, &inner)
    default:
      (value.text ?? "").withCString { text in
        withUnsafePointer(to: text) { _ = dbus_message_iter_append_basic(&cursor, code("s"), $0) }
      }
    }
  }
}

/// The session bus, with one name owned on it.
final class Bus {
  private let connection: OpaquePointer
  private let name: String
  /// Readable when there are messages.
  private(set) var descriptor: Int32 = -1

  /// Whether this session has a bus. Without one, libdbus would start one of its own on the X server.
  static var exists: Bool {
    let userBus = String(environment: "XDG_RUNTIME_DIR").flatMap { Files.status($0 + "/bus") }
    return String(environment: "DBUS_SESSION_BUS_ADDRESS") != nil || userBus != nil
  }

  /// With `waits`, the name may also become ours later.
  init(owning name: String, waits: Bool) throws {
    var error = DBusError()
    defer { dbus_error_free(&error) }
    var cause: String {
      error.message.map { String(cString: $0) } ?? "another notification daemon has it; stop that one"
    }
    guard let connection = dbus_bus_get_private(DBUS_BUS_SESSION, &error) else {
      throw Problem("there is no session bus (\(cause)); run this and the app under one `dbus-run-session`")
    }
    self.connection = connection
    self.name = name
    dbus_connection_set_exit_on_disconnect(connection, 0)
    let result = dbus_bus_request_name(connection, name, waits ? 0 : UInt32(DBUS_NAME_FLAG_DO_NOT_QUEUE), &error)
    guard result == DBUS_REQUEST_NAME_REPLY_PRIMARY_OWNER || result == DBUS_REQUEST_NAME_REPLY_IN_QUEUE else {
      throw Problem("\(name) cannot be owned: \(cause)")
    }
    dbus_connection_get_unix_fd(connection, &descriptor)
  }

  static var machineID: String? {
    guard let id = dbus_try_get_local_machine_id(nil) else { return nil }
    defer { dbus_free(id) }
    return String(cString: id)
  }

  var isConnected: Bool { dbus_connection_get_is_connected(connection) != 0 }

  func nextMessage() -> BusMessage? {
    if let queued = BusMessage(owning: dbus_connection_pop_message(connection)) { return queued }
    dbus_connection_read_write(connection, 0)
    return BusMessage(owning: dbus_connection_pop_message(connection))
  }

  func reply(to call: BusMessage, _ values: BusValue...) {
    send(BusMessage(owning: dbus_message_new_method_return(call.raw), values))
  }

  func refuse(_ call: BusMessage, as kind: String, _ reason: String) {
    send(BusMessage(owning: dbus_message_new_error(call.raw, "org.freedesktop.DBus.Error." + kind, reason.printable)))
  }

  func emit(_ signal: String, _ values: BusValue...) {
    send(BusMessage(owning: dbus_message_new_signal("/" + name.map { $0 == "." ? "/" : $0 }, name, signal), values))
  }

  private func send(_ message: BusMessage?) {
    guard let message else { return }
    dbus_connection_send(connection, message.raw, nil)
    dbus_connection_flush(connection)
  }
}
