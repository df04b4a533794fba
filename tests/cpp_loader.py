"""Run SavedModels through TensorFlow's C API: the C++ loader and session that TF Serving uses.

`CppLoader` starts this file as a process that can import the standard library alone.
"""

import ctypes
import pickle
import subprocess
import sys
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

_STRING = 7  # TF_DataType
_STRING_SIZE = 24  # sizeof(TF_TString)


class CppLoader:
    """Uses the library of the `tensorflow` wheel in `packages`, and none of TF.Text's."""

    def __init__(self, packages):
        command = [sys.executable, "-I", "-S", __file__, packages]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def run(self, folder, feed, strings, fetches, options=b""):
        """Each fetched tensor as (shape, strings or raw bytes), and the run's `RunMetadata`."""
        pickle.dump((str(folder), feed, strings, fetches, options), self.process.stdin)
        self.process.stdin.flush()
        answer = pickle.load(self.process.stdout)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self):
        self.process.communicate()


class _Output(ctypes.Structure):
    _fields_ = (("operation", c_void_p), ("index", c_int))


class _Buffer(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("length", c_size_t))


class _Runtime:
    def __init__(self, packages):
        self.library = ctypes.CDLL(str(packages / "tensorflow/libtensorflow_cc.so.2"))
        self.status = self.call("NewStatus")
        self.sessions = {}

    def call(self, name, *arguments, returns=c_void_p):
        function = getattr(self.library, f"TF_{name}")
        function.restype = returns
        # A bare integer would be passed as 32 bits, and most of these are pointers or sizes.
        return function(*(c_int64(a) if isinstance(a, int) else a for a in arguments))

    def checked(self, name, *arguments):
        result = self.call(name, *arguments, self.status)
        if self.call("GetCode", self.status, returns=c_int):
            raise RuntimeError(self.call("Message", self.status, returns=c_char_p).decode())
        return result

    def load(self, folder):
        if folder not in self.sessions:
            graph, options = self.call("NewGraph"), self.call("NewSessionOptions")
            tags = (c_char_p * 1)(b"serve")
            arguments = options, None, folder.encode(), tags, 1, graph, None
            self.sessions[folder] = graph, self.checked("LoadSessionFromSavedModel", *arguments)
        return self.sessions[folder]

    def run(self, folder, feed, strings, fetches, options):
        graph, session = self.load(folder)
        fed, fetched = (c_void_p * 1)(self.write(strings)), (c_void_p * len(fetches))()
        metadata = self.call("NewBuffer")
        self.checked(
            "SessionRun",
            session,
            self.call("NewBufferFromString", options, len(options)),
            *(self.find(graph, [feed]), fed, 1),
            *(self.find(graph, fetches), fetched, len(fetches)),
            *(None, 0),
            metadata,
        )
        buffer = _Buffer.from_address(metadata)
        return list(map(self.read, fetched)), ctypes.string_at(buffer.data, buffer.length)

    def find(self, graph, names):
        outputs = [
            _Output(self.call("GraphOperationByName", graph, operation.encode()), int(index))
            for operation, index in (name.split(":") for name in names)
        ]
        return (_Output * len(outputs))(*outputs)

    def write(self, strings):
        shape = (c_int64 * 1)(len(strings))
        tensor = self.call("AllocateTensor", _STRING, shape, 1, _STRING_SIZE * len(strings))
        for slot, string in zip(self.slots(tensor), strings, strict=True):
            self.call("StringInit", slot)
            self.call("StringCopy", slot, string, len(string))
        return tensor

    def read(self, tensor):
        axes = range(self.call("NumDims", tensor, returns=c_int))
        shape = [self.call("Dim", tensor, axis, returns=c_int64) for axis in axes]
        if self.call("TensorType", tensor, returns=c_int) != _STRING:
            return shape, self.copy("TensorData", "TensorByteSize", tensor)
        return shape, [
            self.copy("StringGetDataPointer", "StringGetSize", slot) for slot in self.slots(tensor)
        ]

    def slots(self, tensor):
        start = self.call("TensorData", tensor)
        count = self.call("TensorElementCount", tensor, returns=c_int64)
        return [start + _STRING_SIZE * number for number in range(count)]

    def copy(self, data, size, owner):
        return ctypes.string_at(self.call(data, owner), self.call(size, owner, returns=c_size_t))


def _serve(runtime):
    while sys.stdin.buffer.peek():
        try:
            answer = runtime.run(*pickle.load(sys.stdin.buffer))
        except RuntimeError as error:
            answer = error
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve(_Runtime(Path(sys.argv[1])))
