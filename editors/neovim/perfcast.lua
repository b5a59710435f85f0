-- Runs `perfcast lsp` for C buffers, beside any other server, and keeps its lenses current.
-- For Neovim 0.7 and later. Copy it to ~/.config/nvim/lua/, and add to init.lua:
--
--   require("perfcast").setup({ settings = { workload = "hpc" } })
local M = {}

local native_lenses = vim.lsp.codelens.enable ~= nil -- from 0.12, Neovim refreshes them itself
local started = {} -- the id of each project's client, by its root

local function find_root(file)
  local folder = vim.fn.fnamemodify(file, ":p:h")
  local at = folder
  while vim.fn.getftype(at .. "/.git") == "" and vim.fn.getftype(at .. "/compile_commands.json") == "" do
    if at == "/" then
      return folder
    end
    at = vim.fn.fnamemodify(at, ":h")
  end
  return at
end

-- vim.lsp.codelens.refresh() would drop a request that comes while another is under way.
local function request_lenses(buffer)
  local document = { textDocument = { uri = vim.uri_from_bufnr(buffer) } }
  vim.lsp.buf_request(buffer, "textDocument/codeLens", document, function(failure, lenses, context)
    if not failure and vim.api.nvim_buf_is_loaded(buffer) then
      vim.lsp.codelens.on_codelens(nil, lenses, context)
    end
  end)
end

-- Neovim 0.12.2 takes the spent timer of an earlier edit for a pending request, and skips the refresh.
local function on_native_refresh(...)
  for _, lenses in pairs(vim.tbl_get(vim.lsp, "_capability", "all", "codelens", "active") or {}) do
    if lenses.timer and not lenses.timer:is_active() then
      lenses.timer = nil
    end
  end
  return vim.lsp.handlers["workspace/codeLens/refresh"](...)
end

local function on_refresh(_, _, context)
  for _, buffer in ipairs(vim.lsp.get_buffers_by_client_id(context.client_id)) do
    request_lenses(buffer)
  end
  return vim.NIL
end

local function show_lenses(client, buffer)
  if native_lenses then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  vim.api.nvim_create_autocmd({ "TextChanged", "TextChangedI" }, {
    group = vim.api.nvim_create_augroup("perfcast_lenses_" .. buffer, {}),
    buffer = buffer,
    callback = function()
      if vim.lsp.buf_is_attached(buffer, client.id) then
        request_lenses(buffer)
      end
    end,
  })
  request_lenses(buffer)
end

local function configure(options, root)
  local capabilities = vim.lsp.protocol.make_client_capabilities()
  capabilities.workspace.codeLens = { refreshSupport = true }
  local settings = { perfcast = options.settings or vim.empty_dict() }
  return {
    name = "perfcast",
    cmd = options.cmd,
    root_dir = root,
    capabilities = capabilities,
    init_options = settings,
    settings = settings,
    handlers = { ["workspace/codeLens/refresh"] = native_lenses and on_native_refresh or on_refresh },
    on_attach = show_lenses,
  }
end

local function attach(options, buffer)
  local file = vim.api.nvim_buf_get_name(buffer)
  if file == "" or vim.bo[buffer].buftype ~= "" then
    return
  end
  if vim.fn.executable(options.cmd[1]) == 0 then
    local message = "perfcast: there is no program `%s`; install it, or give setup() its path in `cmd`"
    return vim.notify_once(message:format(options.cmd[1]), vim.log.levels.WARN)
  end
  local root = find_root(file)
  if vim.lsp.start then
    return vim.lsp.start(configure(options, root), { bufnr = buffer })
  end
  if not (started[root] and vim.lsp.get_client_by_id(started[root])) then
    started[root] = vim.lsp.start_client(configure(options, root))
  end
  vim.lsp.buf_attach_client(buffer, started[root])
end

-- options.cmd is the server's command line, and options.settings are those of docs/editor.md.
function M.setup(options)
  options = vim.tbl_extend("keep", options or {}, { cmd = { "perfcast", "lsp" } })
  vim.api.nvim_create_autocmd("FileType", {
    group = vim.api.nvim_create_augroup("perfcast", {}),
    pattern = "c",
    callback = function()
      attach(options, tonumber(vim.fn.expand("<abuf>")))
    end,
  })
end

return M
