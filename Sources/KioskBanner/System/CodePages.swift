import Glibc

/// Unmaps the pages of code that have been run so far; any that is needed again comes back from the page cache.
/// Most of what starting up touches never is, and the kernel reclaims unmapped pages before it takes the app's.
func releaseCodePages() {
  let ranges = (Files.text("/proc/self/maps") ?? "").utf8.split(separator: 0x0A).compactMap {
    line -> (start: UInt, end: UInt)? in
    // Only code from a file: other mappings, even read-only ones, may hold relocations that exist nowhere else.
    let words = line.split(separator: 0x20).map { String(Substring($0)) }
    guard words.count > 5, words[1] == "r-xp", words[5].hasPrefix("/"), let (first, last) = words[0].parted(at: "-"),
      let start = UInt(first, radix: 16), let end = UInt(last, radix: 16)
    else { return nil }
    return (start, end)
  }
  for (start, end) in ranges { madvise(UnsafeMutableRawPointer(bitPattern: start), Int(end - start), MADV_DONTNEED) }
}
