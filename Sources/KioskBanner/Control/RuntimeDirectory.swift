import CLinux
import Glibc

/// The directory that holds the FIFO, the socket and the saved state. One daemon has it at a time.
package final class RuntimeDirectory {
  package static let usualPath: String = "/run/kiosk-notify"

  package static func path(given: String?) -> String { given ?? String(environment: "KIOSK_NOTIFY_DIR") ?? usualPath }

  let path: String
  private let lock: Descriptor
  private let group: gid_t?
  private var made: [String] = []

  /// Makes the directory, locks it and gives it to the daemon's user. This is all that is done with privilege.
  init(path: String, identity: Privilege.Identity) throws {
    (self.path, group) = (path, identity.group)
    do {
      try Files.makeDirectory(path, mode: 0o755)
      lock = try Descriptor(path: path + "/lock", flags: O_RDWR | O_CREAT | O_NOFOLLOW, mode: 0o600)
    } catch {
      throw Problem("\(error); choose a directory that you may write to with --dir or KIOSK_NOTIFY_DIR")
    }
    // A daemon that has just been killed may take a moment to let go.
    var tries = 0
    while flock(lock.raw, LOCK_EX | LOCK_NB) != 0 {
      tries += 1
      guard tries < 50 else {
        throw Problem("another daemon is using \(path.printable); stop it, or choose another --dir")
      }
      usleep(10_000)
    }
    if let user = identity.user, geteuid() == 0 { hand(to: user) }
  }

  /// Only a directory of root's that holds nothing but our own files changes hands.
  private func hand(to user: uid_t) {
    let names = Files.names(in: path)
    let ours = ["lock", "fifo", "socket", "state", "touch", "fb"]
    guard let status = Files.status(path), status.st_uid == 0, status.st_mode & 0o022 == 0,
      names.allSatisfy({ ours.contains(where: $0.hasPrefix) })
    else { return }
    for name in Files.names(in: path + "/state").map({ "state/" + $0 }) + names + ["."] {
      lchown(path + "/" + name, user, .max)
    }
  }

  /// A FIFO that is there already is kept, with any writer that is waiting on it.
  func openFIFO(log: Log) throws -> Descriptor {
    let node = path + "/fifo"
    var status = stat()
    let exists = lstat(node, &status) == 0
    if exists, status.kind == S_IFREG {
      log("\(node) was a regular file, written before the daemon started; replacing it")
    }
    if !exists || status.kind != S_IFIFO || status.st_uid != geteuid() {
      try clear(node)
      try check(mkfifo(node, 0o600), node.printable)
    }
    // As a writer too, or the last writer's close would leave it readable for ever.
    let fifo = try Descriptor(path: node, flags: O_RDWR | O_NONBLOCK | O_NOFOLLOW)
    try share(node, mode: 0o620)
    return fifo
  }

  func openSocket() throws -> Descriptor {
    let node = path + "/socket"
    let listener = try UnixAddress.socket()
    try clear(node)
    try check(try UnixAddress(node).withPointer { bind(listener.raw, $0, $1) }, node.printable)
    try share(node, mode: 0o660)
    try check(listen(listener.raw, 256), node.printable)
    return listener
  }

  /// With no reader, a writer to the FIFO would hang.
  func removeNodes() { for node in made { unlink(node) } }

  private func clear(_ node: String) throws {
    if unlink(node) != 0 && errno != ENOENT && rmdir(node) != 0 { throw SystemError("replacing \(node.printable)") }
  }

  private func share(_ node: String, mode: mode_t) throws {
    made.append(node)
    if let group { try check(lchown(node, .max, group), "--group: \(node.printable)") }
    try check(chmod(node, mode), node.printable)
  }
}
