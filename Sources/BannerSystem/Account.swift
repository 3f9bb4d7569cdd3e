import Glibc

/// A user of this machine. Looking one up may ask the network, so the loop does not.
package struct Account: Sendable {
  package let name: String
  package let home: String

  /// A user with no entry goes by its number.
  package init(_ user: uid_t) {
    var entry = passwd()
    var found: UnsafeMutablePointer<passwd>?
    let buffer = UnsafeMutablePointer<CChar>.allocate(capacity: 16384)
    defer { buffer.deallocate() }
    getpwuid_r(user, &entry, buffer, 16384, &found)
    name = found == nil ? String(user) : String(cString: entry.pw_name)
    home = found == nil ? "~" : String(cString: entry.pw_dir)
  }
}
