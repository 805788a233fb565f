"""The hot loop, which runs a program for as long as it stays in plain ROM.

It is threaded code: each handler of `decoding.py` is a function that ends by jumping to the next.
A processor predicts those many jumps far better than the one of a shared switch.
"""

from typing import Any

from llvmlite import ir
from numba import int64, types
from numba.core import cgutils
from numba.extending import intrinsic

from core.support.jit import Record, in_python, inline, noinline
from core.vcs.hardware.bus import is_plain
from core.vcs.hardware.cartridge.cartridge import code_offset
from core.vcs.hardware.cpu import opcodes as op
from core.vcs.hardware.cpu.cpu import execute, store_to_tia
from core.vcs.hardware.cpu.decoding import ANY, LEAVE, OPCODE, PLAIN_BYTES, REGISTER
from core.vcs.hardware.cpu.idle_loop import skip_timer_wait
from core.vcs.hardware.intrinsics import assign, local_copy, stack_record, unlikely
from core.vcs.hardware.machine import MAX_ROM

_IN_REGISTERS = ("pc", "cycle", "left", "a", "nz")
_CONVENTION = "preserve_nonecc"  # Takes every argument in a register, and saves none.


@noinline
def run_plain_rom(m: Record) -> None:
    """Returns at the end of the step, soon after `m.pause_at`, or at an instruction that has no handler."""
    cpu = local_copy(m.cpu)
    handler, code = _look_up(m, cpu)
    run_handlers(_handle, handler, code, m, cpu)
    assign(m.cpu, cpu)


@inline
def _handle(handler: int, code: int, m: Record, cpu: Record) -> tuple[int, int]:
    """Run the instruction at this offset in the ROM. Returns the next one's handler and offset."""
    opcode, code = OPCODE[handler], code & (MAX_ROM - 1)
    length, pc = int64(op.LENGTH[opcode]), cpu.pc
    if REGISTER[handler] == ANY:
        skip_timer_wait(opcode, m, cpu, code)
        address = execute(opcode, m, cpu, code)[0]
        if goes_elsewhere(opcode, m, cpu, pc, address):
            return _look_up(m, cpu)
    else:
        store_to_tia(opcode, m, cpu, REGISTER[handler])
    if unlikely(cpu.left <= 0):
        return LEAVE, 0
    return int64(m.handlers[code + length]), code + length


@inline
def goes_elsewhere(opcode: int, m: Record, cpu: Record, pc: int, address: int) -> bool:
    """Whether the instruction that has just run at `pc` has jumped, or may have switched banks."""
    following = (pc + int64(op.LENGTH[opcode])) & 0xFFFF
    jumped = cpu.pc != following or op.JMP <= op.OPERATION[opcode] <= op.BRK
    plain = op.ACCESS[opcode] == op.READS and is_plain(m, address)
    return jumped or (op.ABS <= op.MODE[opcode] <= op.IZY and not plain)


@inline
def _look_up(m: Record, cpu: Record) -> tuple[int, int]:
    if unlikely(cpu.left <= 0) or unlikely(cpu.cycle >= m.pause_at) or unlikely(not (cpu.pc & 0x1000)):
        return LEAVE, 0
    code = code_offset(m, cpu.pc)
    return int64(m.handlers[code]), code


def _run_handlers(handle: Any, handler: int, code: int, m: Record, cpu: Record) -> None:
    while handler != LEAVE:
        handler, code = handle(handler, code, m, cpu)


@in_python(_run_handlers)
@intrinsic
def run_handlers(typing: Any, handle: Any, _handler: Any, _code: Any, m: Any, cpu: Any) -> Any:
    """`_run_handlers` as threaded code.

    `handle` is compiled once for each handler. `cpu` must be a local copy.
    """
    handling = typing.resolve_function_type(handle, (types.int64, types.int64, m, cpu), {})

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        _, first, code, machine, home = args
        error = builder.function.args[1]  # numba reports errors through a function's second argument.
        numbers = [code.type] * (2 + len(_IN_REGISTERS))
        kind = ir.FunctionType(cgutils.int32_t, [machine.type, error.type, home.type, *numbers])
        unused = code.type(ir.Undefined)  # Only `shared` reads the last one, but a jump needs like types.

        def define() -> tuple[Any, Any]:
            function = ir.Function(builder.module, kind, builder.module.get_unique_name("handler"))
            function.linkage, function.calling_convention = "internal", _CONVENTION
            function.args[2].add_attribute("noalias")  # So that fields which stay as they are need no store.
            return function, ir.IRBuilder(function.append_basic_block())

        def field(b: Any, record: Any, name: str) -> Any:
            return cgutils.get_record_member(b, record, cpu.offset(name), cgutils.intp_t)

        def call(b: Any, handler: Any, arguments: list[Any], record: Any, tail: str = "") -> Any:
            hot = [b.load(field(b, record, name)) for name in _IN_REGISTERS]
            target = b.load(b.gep(table, [cgutils.intp_t(0), handler]))
            return b.call(target, [*arguments, *hot, unused], cconv=_CONVENTION, tail=tail)

        def define_leaving(function: Any, b: Any) -> None:
            _, _, home, _, *values, _ = function.args
            for name, value in zip(_IN_REGISTERS, values, strict=True):
                b.store(value, field(b, home, name))
            b.ret(cgutils.int32_t(0))

        def define_shared(function: Any, b: Any) -> None:
            """Each handler is a copy of this, with its own number for the last argument."""
            function.attributes.add("alwaysinline")
            machine, error, home, code, *values, handler = function.args
            hot, local = dict(zip(_IN_REGISTERS, values, strict=True)), stack_record(context, b, cpu)
            # What having a handler implies. LLVM then drops the masks on the offset and the PC.
            b.assume(b.icmp_unsigned("<", code, code.type(MAX_ROM)))
            b.assume(b.icmp_unsigned("<=", hot["pc"], code.type(0x10000 - PLAIN_BYTES)))
            for name in cpu.fields:
                b.store(hot.get(name) or b.load(field(b, home, name)), field(b, local, name))
            body = context.get_function(handle, handling)
            following, code = cgutils.unpack_tuple(b, body(b, [handler, code, machine, local]))
            for name in cpu.fields:
                if name not in hot:
                    b.store(b.load(field(b, local, name)), field(b, home, name))
            b.ret(call(b, following, [machine, error, home, code], local, "musttail"))

        shared, handlers = define(), [define() for _ in OPCODE]
        functions = ir.Constant.literal_array([function for function, _ in handlers])
        table = cgutils.global_constant(builder.module, "handlers", functions)
        define_shared(*shared)
        for handler, (function, b) in enumerate(handlers):
            if handler == LEAVE:
                define_leaving(function, b)
            else:
                b.ret(b.call(shared[0], [*function.args[:-1], code.type(handler)], tail="musttail"))
        status = call(builder, first, [machine, error, home, code], home)
        with builder.if_then(cgutils.is_not_null(builder, status), likely=False):
            builder.ret(status)

    return types.none(handle, types.int64, types.int64, m, cpu), generate
