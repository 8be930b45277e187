"""C++ exceptions, as clang lowers them. Any function may throw, but `@f` catches everything."""

from dataclasses import replace

from . import statements
from .blocks import begin_block, jump, labels
from .layouts import PTR, size

PAD = "!llvm.struct<(ptr, i32)>"
PERSONALITY = " attributes {personality = @__gxx_personality_v0}"
END_CATCH = "llvm.call @__cxa_end_catch() : () -> ()"
RUNTIME = {
    "__cxa_allocate_exception": f"(i64) -> {PTR}",
    "__cxa_throw": f"({PTR}, {PTR}, {PTR})",
    "__cxa_rethrow": "()",
    "__cxa_begin_catch": f"({PTR}) -> {PTR}",
    "__cxa_end_catch": "()",
}
VTABLE = "@_ZTVN10__cxxabiv117__class_type_infoE"
PRELUDE = [
    "llvm.func @__gxx_personality_v0(...) -> i32",
    f"llvm.mlir.global external {VTABLE}() : !llvm.array<0 x ptr>",
    'llvm.mlir.global linkonce_odr constant @_ZTS1E("1E\\00")',
    f"""llvm.mlir.global linkonce_odr constant @_ZTI1E() : !llvm.struct<(ptr, ptr)> {{
  %name = llvm.mlir.addressof @_ZTS1E : {PTR}
  %table = llvm.mlir.addressof {VTABLE} : {PTR}
  %methods = llvm.getelementptr inbounds %table[2] : ({PTR}) -> {PTR}, {PTR}
  %empty = llvm.mlir.undef : !llvm.struct<(ptr, ptr)>
  %half = llvm.insertvalue %methods, %empty[0] : !llvm.struct<(ptr, ptr)>
  %info = llvm.insertvalue %name, %half[1] : !llvm.struct<(ptr, ptr)>
  llvm.return %info : !llvm.struct<(ptr, ptr)>
}}""",
]


def type_info(body):
    return body.hoist(f"llvm.mlir.addressof @_ZTI1E : {PTR}")


def side_effects(body):
    choices = [statements.store, statements.store, statements.overwrite, statements.load]
    for emit in body.rng.choices(choices, k=body.rng.randrange(3)):
        emit(body)


def throw(body):
    if body.outermost or body.regions:
        return
    fail, onward = labels(body, 2)
    body.emit(f"llvm.cond_br {body.need('bool')}, {fail}, {onward}")
    begin_block(body, fail, [])
    with body.nested():
        side_effects(body)
        length = body.constant(size(body.world.thrown))
        text = f"llvm.call @__cxa_allocate_exception({length}) : (i64) -> {PTR}"
        exception = body.op(text, f"*{body.world.thrown}")
        body.fill(exception)
    operands = f"{exception}, {type_info(body)}, {body.hoist(f'llvm.mlir.zero : {PTR}')}"
    body.emit(f"llvm.call @__cxa_throw({operands}) : ({PTR}, {PTR}, {PTR}) -> ()")
    body.emit("llvm.unreachable")
    begin_block(body, onward, [])


def unwinding_call(body, call, type_, kinds):
    """`llvm.call`, or `llvm.invoke` with a landing pad that cleans up, rethrows or catches.

    A region cannot hold a landing pad, so in those of `@f` a call that may throw is left out.
    """
    guarded = body.chance(1 if body.outermost else 0.6, "exceptions")
    if not guarded or (body.regions and not body.outermost):
        body.scope += body.ops(f"llvm.call {call} {type_}", kinds)
    elif not body.regions:
        normal, pad = labels(body, 2)
        results = body.ops(f"llvm.invoke {call} to {normal} unwind {pad} {type_}", kinds)
        begin_block(body, pad, [])
        if body.outermost or body.chance(0.3):
            results = recover(body, normal, results)
        else:
            body.rng.choice([clean_up, clean_up, rethrow])(body)
            begin_block(body, normal, [])
        body.scope += results


def clean_up(body, last=None):
    landed = body.op(f"llvm.landingpad cleanup : {PAD}")
    with body.nested():
        side_effects(body)
    if last:
        body.emit(last)
    body.emit(f"llvm.resume {landed} : {PAD}")


def begin_catch(body):
    """The exception. There is one type, so the test of the selector never fails."""
    info, (match, other) = type_info(body), labels(body, 2)
    landed = body.op(f"llvm.landingpad (catch {info} : {PTR}) : {PAD}")
    selector = body.op(f"llvm.extractvalue {landed}[1] : {PAD}")
    wanted = body.op(f"llvm.intr.eh.typeid.for {info} : ({PTR}) -> i32")
    differs = body.op(f'llvm.icmp "ne" {selector}, {wanted} : i32')
    body.emit(f"llvm.cond_br {differs}, {other}, {match}")
    begin_block(body, other, [])
    body.emit(f"llvm.resume {landed} : {PAD}")
    begin_block(body, match, [])
    header = body.op(f"llvm.extractvalue {landed}[0] : {PAD}")
    caught = body.op(f"llvm.call @__cxa_begin_catch({header}) : ({PTR}) -> {PTR}")
    return replace(caught, kind=f"*{body.world.thrown}", local=True)


def rethrow(body):
    exception, (never, pad) = begin_catch(body), labels(body, 2)
    with body.nested(exception):
        statements.access(body, exception)
        side_effects(body)
    body.emit(f"llvm.invoke @__cxa_rethrow() to {never} unwind {pad} : () -> ()")
    begin_block(body, never, [])
    body.emit("llvm.unreachable")
    begin_block(body, pad, [])
    clean_up(body, END_CATCH)


def recover(body, normal, results):
    """A handler that supplies stand-ins for the call's `results`, and one more float."""
    kinds, (join,) = [*(value.kind for value in results), "float"], labels(body, 1)
    exception = begin_catch(body)
    with body.nested(exception):
        statements.access(body, exception)
        side_effects(body)
        values = [statements.outcome(body, kind) for kind in kinds]
    body.emit(END_CATCH)
    body.emit(f"llvm.br {jump(join, values, kinds)}")
    begin_block(body, normal, [])
    body.emit(f"llvm.br {jump(join, [*results, body.number()], kinds)}")
    return begin_block(body, join, kinds)
