-- A session in Neovim with the set-up of editors/neovim; test_neovim.c runs it. Each step starts where
-- the one before ended. With WITH_CLANGD=1, from Neovim 0.11, clangd serves the same buffer.
local nvim = dofile(vim.env.ROOT .. "/tests/editors/driver.lua")

local LENS = "%(predicted[^)]*%): %d+%% Retiring[^\n]*"

local START_CLANGD = [[
  local start = vim.lsp.start or vim.lsp.start_client
  vim.lsp.buf_attach_client(0, start({ name = "clangd", cmd = { "clangd" }, root_dir = vim.fn.getcwd() }))
]]

local function set_up(options)
  nvim.lua("dofile(vim.env.ROOT .. '/editors/neovim/perfcast.lua').setup(...)", options)
end

local function line(number)
  return nvim.lua("return vim.fn.getline(...)", number)
end

local function move_to(number, word)
  nvim.lua("vim.fn.cursor(...)", number, (assert(line(number):find(word, 1, true))))
end

-- What `source` has to say about a line, if anything.
local function diagnostic(source, number)
  for _, each in ipairs(nvim.lua("return vim.diagnostic.get(0)")) do
    if each.source == source and each.lnum == number - 1 then
      return each
    end
  end
end

local function await_finding(number)
  return nvim.await("a finding on line " .. number, function()
    return diagnostic("perfcast", number)
  end)
end

local function hover(number, word, pattern)
  move_to(number, word)
  nvim.type("<Cmd>lua vim.lsp.buf.hover()<CR>")
  nvim.see(pattern)
  nvim.type("0") -- moving closes it
  nvim.await("the hover's end", function()
    return not nvim.screen():find(pattern)
  end)
end

local function await_message(pattern)
  return nvim.await(pattern, function()
    return nvim.messages():match(pattern)
  end)
end

local steps = {}
local function step(name, action)
  table.insert(steps, { name = name, action = action })
end

step("a missing program gets a message", function()
  set_up({ cmd = { "no-such-perfcast", "lsp" } })
  nvim.type(":edit my\\ project/grid.c<CR>")
  await_message("there is no program `no%-such%-perfcast`")
end)

step("each function has a lens, which background work refreshes", function()
  set_up({ settings = { delay = 0 } })
  nvim.type(":set filetype=c<CR>")
  nvim.see(LENS .. "\n.*" .. LENS)
  nvim.see("Back%-End Bound %(predicted%): [^\n]* 1 finding")
end)

step("a finding's place is right after non-ASCII text", function()
  local finding = await_finding(8)
  assert(finding.code == "column-order" and finding.message:find("swap the loop"), finding.message)
  assert(finding.end_col == #line(8), "the finding ends at byte " .. finding.end_col)
end)

step("so is that of a hover", function()
  hover(4, "fill", "fill`?: Back%-End Bound.*\nRetiring +%d+%%.*█.*80%% intervals")
end)

step("and that of an edit", function()
  move_to(4, "(void)")
  nvim.type("i_up<Esc>")
  nvim.see("fill_up")
  hover(4, "fill_up", "fill_up`?: Back%-End Bound")
end)

step("a lens shows the forecast when it is run", function()
  nvim.type("<Cmd>lua vim.lsp.codelens.run()<CR>")
  await_message("fill_up: Back%-End Bound.*The 80%% intervals")
end)

step("an action suppresses a finding", function()
  await_finding(14)
  move_to(14, "x")
  nvim.act("ignore recurrence")
  nvim.see("perfcast: ignore recurrence")
  nvim.await("the end of that finding alone", function()
    return diagnostic("perfcast", 8) and not diagnostic("perfcast", 14) and not diagnostic("perfcast", 15)
  end)
end)

step("an edit changes the forecast, and ends its finding", function()
  local retiring = "%(predicted%): (%d+)%% Retiring"
  local before = tonumber(nvim.see(retiring .. "[^\n]* 1 finding"))
  nvim.type([[:8s/\[row\]\[column\]/[column][row]/<CR>]])
  nvim.await("a better forecast", function()
    local after = tonumber((nvim.screen():match(LENS) or ""):match(retiring))
    return after and after > before and not diagnostic("perfcast", 8)
  end)
end)

step("an action writes the report", function()
  nvim.lua("if vim.ui.open then vim.ui.open = function() end end")
  nvim.act("open the report")
  local page = table.concat(vim.fn.readfile(await_message("the report is in (.*%.html)")))
  assert(page:find("fill_up"), "the report lacks the unsaved name")
end)

if vim.env.WITH_CLANGD then
  table.insert(steps, 3, {
    name = "clangd starts",
    action = function()
      nvim.lua(START_CLANGD)
      nvim.type("Goint wrong = missing;<Esc>")
      nvim.await("clangd's error", function()
        return diagnostic("clang", 17)
      end)
      nvim.type("dd")
    end,
  })
end

nvim.start()
for _, each in ipairs(steps) do
  each.action()
  io.stdout:write("ok: ", each.name, "\n")
end
assert(not nvim.messages():find("Error"), nvim.messages())
nvim.stop()
io.stdout:write("all steps passed\n")
vim.cmd("qall!")
