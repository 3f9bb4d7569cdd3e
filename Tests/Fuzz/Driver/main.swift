// Runs libFuzzer on the target that $FUZZ_TARGET names.
import CFuzzer
import FuzzTargets
import KioskBanner

enum Chosen {
  static let target: FuzzTarget? = String(environment: "FUZZ_TARGET").flatMap(FuzzTarget.init(rawValue:))
}

var count: Int32 = CommandLine.argc
var words: UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>? = CommandLine.unsafeArgv
LLVMFuzzerRunDriver(&count, &words) { @Sendable bytes, size in
  guard let target = Chosen.target else {
    fatalError("set FUZZ_TARGET to one of \(FuzzTarget.allCases.map(\.rawValue))")
  }
  do { try target.run(Array(UnsafeBufferPointer(start: bytes, count: size))) } catch { fatalError("\(error)") }
  return 0
}
