-- A second headless Neovim, which this one types into and whose screen it reads. Its main loop runs
-- as it does for a person, so autocommands and redrawing are tested too.
local M = {}

local PATIENCE_MS = 120000
local channel

-- Floating windows come last. Without a UI, older versions do not draw them.
local READ_SCREEN = [[
  vim.cmd("redraw")
  local rows = {}
  for row = 1, vim.o.lines do
    local cells = {}
    for column = 1, vim.o.columns do
      cells[column] = vim.fn.screenstring(row, column)
    end
    rows[row] = table.concat(cells):gsub(" +$", "")
  end
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    if vim.api.nvim_win_get_config(window).relative ~= "" then
      vim.list_extend(rows, vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true))
    end
  end
  return table.concat(rows, "\n")
]]

-- Menus pick the entry that holds `vim.g.wanted`, in place of asking.
local ANSWER_MENUS = [[
  vim.ui.select = function(items, options, choose)
    for index, item in ipairs(items) do
      if options.format_item(item):lower():find(vim.g.wanted, 1, true) then
        return choose(item, index)
      end
    end
  end
]]

-- Runs Lua source over there, and returns its result.
function M.lua(source, ...)
  return vim.rpcrequest(channel, "nvim_exec_lua", source, { ... })
end

function M.start()
  channel = vim.fn.jobstart({ vim.v.progpath, "--clean", "-n", "--embed", "--headless" }, { rpc = true })
  M.lua("vim.cmd('set columns=240 lines=40 nomore')")
  M.lua(ANSWER_MENUS)
end

function M.stop()
  vim.rpcnotify(channel, "nvim_command", "qall!")
  vim.fn.jobwait({ channel }, PATIENCE_MS)
end

function M.type(keys)
  vim.rpcrequest(channel, "nvim_input", keys)
end

function M.screen()
  return M.lua(READ_SCREEN)
end

function M.messages()
  return M.lua("return vim.fn.execute('messages')")
end

-- Waits until `condition` gives something true, and returns that.
function M.await(what, condition)
  local deadline = vim.loop.now() + PATIENCE_MS
  repeat
    local result = condition()
    if result and result ~= vim.NIL then
      return result
    end
    vim.wait(50)
  until vim.loop.now() > deadline
  error(("gave up waiting for %s\n%s\n%s"):format(what, M.screen(), M.messages()), 2)
end

function M.see(pattern)
  return M.await(pattern, function()
    return M.screen():match(pattern)
  end)
end

-- Takes the code action at the cursor whose title holds `title`.
function M.act(title)
  M.lua("vim.g.wanted = ...; vim.lsp.buf.code_action()", title)
end

return M
