#!/usr/bin/env luajit
-- An adapter for the Power module of LuaJIT's DynASM. `build` puts it beside dasm_ppc.lua and encode.so.

local folder = arg[0]:match("^(.*)/")
package.path = folder .. "/?.lua;" .. package.path
local ffi, json, dasm = require("ffi"), require("dkjson"), require("dasm_ppc")
ffi.cdef("int encode(const uint32_t *actions, int offset, uint32_t *word);")
local runtime = ffi.load(folder .. "/encode.so")

-- Stand in for the preprocessor, dynasm.lua.
local function ignore() end
local function refuse(why) error({ why = why }) end
local flush = dasm.passcb(ignore, refuse, refuse, ignore)
local opcodes = dasm.mergemaps({}, {})

-- The module appends to one private list of actions.
local function upvalue(fn, wanted, index)
  local name, value = debug.getupvalue(fn, index)
  return assert(name) == wanted and value or upvalue(fn, wanted, index + 1)
end
local actions = upvalue(flush, "actlist", 1)

local known = {}
for key in pairs(opcodes) do known[key:match("^(.*)_")] = true end

-- A known instruction's record and overflow forms count as offered, so that a missing one shows.
local function is_offered(mnemonic)
  local suffix = mnemonic:find("^v") and "%.?$" or "o?%.?$" -- the o of vslo is for octet
  return known[mnemonic] or known[mnemonic:gsub(suffix, "", 1)]
end

local REGISTERS = { gpr = "r", fpr = "f", vr = "v", vsr = "vs", acc = "a", cr = "cr" }
local CONDITIONS = { [0] = "lt", "gt", "eq", "so" }

-- The operands in DynASM's syntax, and the offset of a branch.
local function parameters(operands, names_cr_bits)
  local texts, offset = {}, 0
  for index, operand in ipairs(operands) do
    local kind, value = operand.kind, operand.value
    local text = (REGISTERS[kind] or "") .. ("%.0f"):format(value)
    if kind == "rel" then
      text, offset = "extern target", value
    elseif kind == "crbit" and names_cr_bits then
      text = ("4*cr%.0f+%s"):format(math.floor(value / 4), CONDITIONS[value % 4])
    elseif index > 1 and operands[index - 1].kind == "disp" then
      text = ("%s(%s)"):format(table.remove(texts), text)
    end
    texts[#texts + 1] = text
  end
  return texts, offset
end

local function answer(mnemonic, operands)
  if not is_offered(mnemonic) then return { unsupported = "unknown statement" } end
  local count = #parameters(operands)
  local opcode = opcodes[mnemonic .. "_" .. count]
  if not opcode then
    -- DynASM has no way to write most optional operands, which are numbers at the end.
    local is_optional = count == 0 or operands[#operands].kind == "imm"
    local why = known[mnemonic] and "wrong number of parameters" or "unknown statement"
    return known[mnemonic] and is_optional and { unsupported = why } or { reject = why }
  end
  local is_template = type(opcode) == "string"
  local texts, offset = parameters(operands, is_template and opcode:find("C", 9))
  if offset ~= bit.tobit(offset) then return { unsupported = "a label's distance is a C int" } end

  local first = #actions + 1
  local ok, failure = pcall(is_template and opcodes[".template__"] or opcode, texts, is_template and opcode or nil)
  flush()
  if not ok then
    if type(failure) ~= "table" then error(failure, 0) end
    -- Where the ISA reads register 0 as the number zero, DynASM has no way to write it.
    return failure.why:find("cannot use r0") and { unsupported = failure.why } or { reject = failure.why }
  end
  local list, word = ffi.new("uint32_t[?]", #actions - first + 1, { unpack(actions, first) }), ffi.new("uint32_t[1]")
  local status = runtime.encode(list, offset, word)
  if status ~= 0 then return { reject = "status " .. bit.tohex(status) } end
  return { output = { words = { bit.tohex(word[0]) } } }
end

io.stdout:setvbuf("line")
io.read()
print(json.encode({ protocol = 1, name = "DynASM " .. dasm._info.version, suites = { "ppc-insn" } }))
for line in io.lines() do
  local request = assert(json.decode(line))
  local input = request.input
  local reply = input.operands and answer(input.mnemonic, input.operands) or { unsupported = "no typed operands" }
  reply.id = request.id
  print(json.encode(reply))
end
