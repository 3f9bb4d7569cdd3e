import CLinux
import Glibc

/// A character device.
package struct DeviceNode {
  let path: String
  let device: dev_t
  let inode: ino_t

  package init?(_ path: String) {
    guard let status = Files.status(path), status.kind == S_IFCHR else { return nil }
    (self.path, device, inode) = (path, status.st_rdev, status.st_ino)
  }
}

/// Who has which device open, from /proc.
package enum Processes {
  /// Who reads a touchscreen, as far as can be seen.
  package enum Readers: Equatable {
    /// Whoever reads it reads the clone too.
    case served
    case starved(pid_t)
    /// Some processes could not be inspected, and none was seen to read the clone.
    case unknown
    /// Nobody was seen to read either. A grab would gain nothing, and could starve an app that is out of sight.
    case nobody

    /// As the helper sends it.
    var code: Int32 {
      if case .starved(let pid) = self { pid } else { self == .served ? 0 : self == .nobody ? -2 : -1 }
    }

    init(code: Int32) { self = code > 0 ? .starved(code) : code == 0 ? .served : code == -2 ? .nobody : .unknown }
  }

  /// In the order of their ids.
  static var all: [pid_t] { Files.names(in: "/proc").compactMap { pid_t($0) }.filter { $0 != getpid() } }

  package static func name(of pid: pid_t) -> String {
    "\(Files.text("/proc/\(pid)/comm")?.printable ?? "a process") (pid \(pid))"
  }

  /// For each node, the descriptors that a process may have open on it; nil if we may not look.
  static func descriptors(of pid: pid_t, on nodes: [DeviceNode]) -> [[Int32]]? {
    var found = [[Int32]](repeating: [], count: nodes.count)
    // Links are quick to read, but only for the process's own user; CAP_SYS_PTRACE alone opens fdinfo.
    let hasLinks = access("/proc/\(pid)/fd", R_OK) == 0
    errno = 0
    let names = Files.names(in: "/proc/\(pid)/" + (hasLinks ? "fd" : "fdinfo"))
    if names.isEmpty { return errno == EACCES && Files.text("/proc/\(pid)/cmdline")?.isEmpty == false ? nil : found }
    for name in names {
      let text = hasLinks ? Files.link("/proc/\(pid)/fd/\(name)") : Files.text("/proc/\(pid)/fdinfo/\(name)")
      guard let text, let number = Int32(name) else {
        if errno == EACCES { return nil }
        continue
      }
      let lines = hasLinks ? [] : text.utf8.split(separator: 0x0A)
      for (index, node) in nodes.enumerated()
      where text == node.path || isInfo(lines, about: node) {
        found[index].append(number)
      }
    }
    return found
  }

  /// Inode numbers repeat between file systems, so a match is only likely. A device is never read from an offset.
  private static func isInfo(_ lines: [Substring.UTF8View], about node: DeviceNode) -> Bool {
    lines.contains { $0.elementsEqual("ino:\t\(node.inode)".utf8) } && lines[0].elementsEqual("pos:\t0".utf8)
  }

  /// A copy of a process's descriptor, with a handle on the process; nil if it is not open on the node after all.
  static func borrow(_ number: Int32, of pid: pid_t, on node: DeviceNode) throws -> (
    file: Descriptor, process: Descriptor
  )? {
    let process = try Descriptor(kn_pidfd_open(pid), "pidfd_open")
    let file = try Descriptor(kn_pidfd_getfd(process.raw, number), "pidfd_getfd")
    let status = file.status
    return status.kind == S_IFCHR && status.st_rdev == node.device ? (file, process) : nil
  }

  /// Whether any of the descriptors that may be open on a node really is. One that we may not copy is believed.
  private static func confirm(_ numbers: [Int32], of pid: pid_t, on node: DeviceNode) -> Bool {
    numbers.contains { number in
      do { return try borrow(number, of: pid, on: node) != nil } catch {
        return ![ESRCH, EBADF].contains((error as? SystemError)?.code)
      }
    }
  }

  /// With `isPublished`, a process that reads the clone alone is the app, and any other reader is a bystander.
  package static func readers(of real: DeviceNode, clone: DeviceNode, isPublished: Bool, ignoring ignored: pid_t)
    -> Readers
  {
    var (isBlind, isCloneRead) = (false, false)
    var starved: pid_t?
    for pid in all where pid != ignored {
      guard let open = descriptors(of: pid, on: [real, clone]) else {
        isBlind = true
        continue
      }
      let (readsReal, readsClone) = (confirm(open[0], of: pid, on: real), confirm(open[1], of: pid, on: clone))
      if isPublished && !readsReal && readsClone { return .served }
      if readsReal && !readsClone { starved = starved ?? pid }
      if readsClone { isCloneRead = true }
    }
    if let starved { return .starved(starved) }
    return isCloneRead || isPublished ? .served : isBlind && !Privilege.canTrace ? .unknown : .nobody
  }
}
