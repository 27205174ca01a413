"""quant_ops.Session on MLIR programs: arrays, caches, errors, memory and threads."""

import ctypes
import faulthandler
import mmap
import os
import resource
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import quant_ops
from numpy.testing import assert_array_equal

DECODER = Path(__file__).parents[2] / "Runtime/Inputs/decoder.mlir"
# The concat needs a buffer of dynamic size, and the division may fail on any thread.
DIVIDE = """
!t = tensor<?x1024xi32>
func.func @main(%a: !t {quant_ops.name = "a"}, %b: !t {quant_ops.name = "b"}) -> !t {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : !t
  %quotient = arith.divsi %a, %b : !t
  %both = tensor.concat dim(0) %a, %quotient : (!t, !t) -> !t
  %y = tensor.extract_slice %both[1, 0] [%n, 1024] [2, 1] : !t to !t
  return %y : !t
}"""


def open_text(text, **options):
    Path("model.mlir").write_text(text)
    return quant_ops.Session("model.mlir", **options)


def rows(count, start=0):
    return np.arange(start, start + 4 * count, dtype=np.int32).reshape(count, 4)


def division(count, divisor=3):
    a = np.arange(count * 1024, dtype=np.int32).reshape(count, 1024)
    return {"a": a, "b": np.full_like(a, divisor)}, np.concatenate([a, a // divisor])[1::2]


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


class Arrays(unittest.TestCase):
    session = quant_ops.Session(DECODER)

    def step(self, past, new, used, **out):
        """Checks a step against NumPy, with the inputs as they were before it."""
        present = np.zeros((max(len(past), used + len(new)), 4), np.int32)
        present[: len(past)] = past
        present[used : used + len(new)] = new
        results = self.session.run(None, {"past": past, "new": new, "used": used}, out=out)
        assert_array_equal(results[0], present[: used + len(new)].sum(0))
        assert_array_equal(results[1], present)
        return results

    def test_ports(self):
        ports = self.session.get_inputs() + self.session.get_outputs()
        self.assertEqual([p.name for p in ports], ["past", "new", "used", "sum", "present"])
        self.assertEqual([p.shape for p in ports], [[None, 4], [None, 4], [], [4], [None, 4]])
        self.assertEqual((ports[0].type, ports[2].dtype), ("tensor(int32)", np.int64))

    def test_names_choose_outputs(self):
        feeds = {"past": rows(0), "new": rows(2), "used": 0}
        present, total = self.session.run(["present", "sum"], feeds)
        assert_array_equal(present, rows(2))
        assert_array_equal(total, [4, 6, 8, 10])

    def test_any_layout(self):
        frozen = np.frombuffer(b"x" + rows(3).tobytes(), np.int32, offset=1).reshape(3, 4)
        for past in (np.asfortranarray(rows(3)), rows(6)[::2], rows(3).astype(">i4"), frozen):
            self.step(past, rows(2), 3)

    def test_results_outlive_the_session(self):
        session = quant_ops.Session(DECODER)
        first = session.run(["present"], {"past": rows(2), "new": rows(1, 8), "used": 2})[0]
        session.run(None, {"past": rows(2, 50), "new": rows(1), "used": 2})
        del session
        assert_array_equal(first, rows(3))

    def test_given_arrays(self):
        total, present = np.ones(4, np.int32), np.ones((5, 4), np.int32)
        results = self.step(rows(2), rows(1), 4, sum=total, present=present)
        self.assertTrue(results[0] is total and results[1] is present)

    def test_cache_in_place(self):
        # A copy of the input, or a fill or a copy of the cache, would fault on its second page.
        memory = mmap.mmap(-1, 2 * mmap.PAGESIZE)
        cache = np.frombuffer(memory, np.int32).reshape(-1, 4)
        second_page = ctypes.c_void_p(cache.ctypes.data + mmap.PAGESIZE)
        self.assertEqual(ctypes.CDLL(None).mprotect(second_page, mmap.PAGESIZE, 0), 0)
        for used in range(5):
            feeds = {"past": cache, "new": rows(1, 4 * used), "used": used}
            (total,) = self.session.run(["sum"], feeds, out={"present": cache})
            assert_array_equal(total, rows(used + 1).sum(0))
        assert_array_equal(cache[:5], rows(5))

    def test_other_overlaps(self):
        for past, new, present in [
            (np.s_[:6], np.s_[:2], np.s_[:6]),
            (np.s_[:6], np.s_[7:], np.s_[1:7]),
            (np.s_[1:7], np.s_[7:], np.s_[:6]),
            (np.s_[:0], np.s_[7:], np.s_[:3]),
            (np.s_[:2], np.s_[7:], np.s_[:3]),
        ]:
            memory = rows(9, 1)
            self.step(memory[past], memory[new], 1, present=memory[present])
        memory = rows(4, 1)
        self.step(memory[:2], memory[2:], 2, sum=memory[3])

    def test_errors_name_the_array(self):
        good = {"past": rows(2), "new": rows(1), "used": 2}
        both = rows(3)
        for names, change, out, message in [
            (None, {"extra": 1}, {}, r"no input is named 'extra'; the names are \['past'"),
            (["total"], {}, {}, "no output is named 'total'"),
            ("sum", {}, {}, "must be a list"),
            (None, {}, {"past": rows(2)}, "no output is named 'past'"),
            (None, {"new": np.ones((1, 4))}, {}, "'new' must be int32, but the array is float64"),
            (None, {"new": rows(1).view(np.uint32)}, {}, "'new' must be int32"),
            (None, {"new": None}, {}, "'new' must be int32, but the array is object"),
            (None, {"new": [[1], [2, 3]]}, {}, "'new' is not an array"),
            (None, {"new": rows(1)[0]}, {}, r"'new': expected tensor<\?x4xi32>.* int32\[4\]"),
            (None, {"new": rows(1)[:, :3]}, {}, r"'new': expected .* int32\[1, 3\]"),
            (None, {"used": -1}, {}, "(?s)within its destination.*'used' is int64"),
            (None, {"used": 2**40}, {}, "cannot allocate"),
            (None, {}, {"sum": [0] * 4}, "'sum' needs a NumPy array, not list"),
            (None, {}, {"sum": np.ones(4)}, "'sum' must be int32"),
            (None, {}, {"sum": rows(4)[:, 0]}, "'sum' needs an array that is writable"),
            (None, {}, {"sum": rows(1)}, r"'sum' is int32\[4\], but .* int32\[1, 4\]"),
            (None, {}, {"present": rows(3).reshape(4, 3)}, r"'present' is int32\[3, 4\], but"),
            (None, {}, {"present": good["past"]}, "'present' .* the cache in .*'past' is full"),
            (None, {}, {"sum": both[0], "present": both}, "'sum' and .*'present' overlap"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(quant_ops.Error, message):
                self.session.run(names, good | change, out=out)
            assert_array_equal(good["past"], rows(2))
            self.step(*good.values())
        with self.assertRaisesRegex(quant_ops.Error, r"lack the inputs \['new', 'used'\]"):
            self.session.run(None, {"past": rows(1)})

    def test_narrow_elements(self):
        session = open_text("""
        func.func @main(%x: tensor<?xi4>) -> (tensor<?xi4>, tensor<?xi1>) {
          %y = arith.addi %x, %x : tensor<?xi4>
          %less = arith.cmpi slt, %y, %x : tensor<?xi4>
          return %y, %less : tensor<?xi4>, tensor<?xi1>
        }""")
        x = np.int8([-3, 2])
        y, less = session.run(["output0", "output1"], {"input0": x})
        self.assertEqual((x.tolist(), y.tolist()), ([-3, 2], [-6, 4]))
        self.assertEqual((less.dtype, less.tolist()), (bool, [True, False]))
        with self.assertRaisesRegex(quant_ops.Error, "'input0': element 0 is 16"):
            session.run(None, {"input0": np.int8([16])})


class Opening(unittest.TestCase):
    def test_errors(self):
        Path("broken.mlir").write_text("func.func @main(")
        for arguments, options, message in [
            (["none.onnx"], {}, "cannot read 'none.onnx'"),
            (["broken.mlir"], {}, "broken.mlir:1:16: error"),
            (["a\0b"], {}, "null character"),
            ([DECODER, 0], {}, r"threads \(0\) must be from 1"),
            ([DECODER, -1], {}, r"threads \(-1\) must be from 1"),
            ([DECODER], {"cache": "broken.mlir"}, "cannot keep a cache in 'broken.mlir'"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(quant_ops.Error, message):
                quant_ops.Session(*arguments, **options)

    def test_cache_folder(self):
        quant_ops.Session(DECODER, cache="kept")
        (entry,) = Path("kept").iterdir()
        file = entry.stat().st_ino
        session = quant_ops.Session(DECODER, cache=Path("kept"))
        self.assertEqual(entry.stat().st_ino, file)
        full = rows(2)
        with self.assertRaisesRegex(quant_ops.Error, "is full"):
            session.run(None, {"past": full, "new": rows(1), "used": 2}, out={"present": full})
        (total,) = session.run(["sum"], {"past": full, "new": rows(1, 8), "used": 2})
        assert_array_equal(total, rows(3).sum(0))

        entry.unlink()
        entry.mkdir()
        with self.assertWarnsRegex(UserWarning, "cannot keep the compile"):
            quant_ops.Session(DECODER, cache="kept")


class Memory(unittest.TestCase):
    def test_runs_reuse_it_and_then_give_it_back(self):
        session = open_text(DIVIDE)
        feeds, expected = division(8192)
        out = {"output0": np.ones_like(expected)}
        for _ in range(2):
            session.run(None, feeds, out=out)
        faults = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        for _ in range(4):
            session.run(None, feeds, out=out)
        # Even in huge pages, 64 MiB would take 32 faults in each run.
        self.assertLess(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - faults, 32)
        assert_array_equal(out["output0"], expected)

        before = resident_bytes()
        for _ in range(32):
            session.run(None, division(1)[0])
        self.assertLess(resident_bytes(), before - expected.nbytes)

    def test_failures_leak_nothing(self):
        session = open_text(DIVIDE, threads=3)
        feeds, expected = division(512)
        sizes = []
        for row in range(0, 512, 16):
            feeds["b"][row, 5] = 0
            with self.assertRaisesRegex(quant_ops.Error, "divides an integer by zero"):
                session.run(None, feeds)
            feeds["b"][row, 5] = 3
            sizes.append(resident_bytes())
        self.assertLess(sizes[-1] - sizes[1], 4 * expected.nbytes)
        assert_array_equal(session.run(None, feeds)[0], expected)


class Threads(unittest.TestCase):
    def test_sessions_shared_or_not(self):
        shared = open_text(DIVIDE, threads=2)

        def work(number):
            own = quant_ops.Session("model.mlir", threads=2, cache="racing")
            feeds, expected = division(100 + number, number + 1)
            for session in (shared, own) * 10:
                assert_array_equal(session.run(None, feeds)[0], expected)
                with self.assertRaisesRegex(quant_ops.Error, f"'b' is int32.{number + 1}, 1024"):
                    session.run(None, feeds | {"b": feeds["b"][: number + 1]})

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))

    def test_other_threads_run_meanwhile(self):
        # The program waits until its input changes, which takes the GIL and no copy of it.
        session = open_text("""
        func.func private @sched_yield() -> i32
        func.func @main(%x: tensor<1xi32>) -> tensor<1xi32> {
          %c0 = arith.constant 0 : index
          %zero = arith.constant 0 : i32
          %input = bufferization.to_buffer %x read_only : tensor<1xi32> to memref<1xi32>
          scf.while : () -> () {
            %answer = memref.load %input[%c0] : memref<1xi32>
            %waits = arith.cmpi eq, %answer, %zero : i32
            scf.condition(%waits)
          } do {
            %status = func.call @sched_yield() : () -> i32
            scf.yield
          }
          return %x : tensor<1xi32>
        }""")
        x = np.zeros(1, np.int32)
        threading.Timer(0.2, x.fill, [1]).start()
        faulthandler.dump_traceback_later(60, exit=True)
        assert_array_equal(session.run(None, {"input0": x})[0], [1])
        faulthandler.cancel_dump_traceback_later()

    def test_forked_process(self):
        session = open_text(DIVIDE, threads=3)
        feeds, expected = division(256)
        session.run(None, feeds)
        if (child := os.fork()) == 0:
            is_right = np.array_equal(session.run(None, feeds)[0], expected)
            del session
            os._exit(0 if is_right else 1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)


unittest.main()
