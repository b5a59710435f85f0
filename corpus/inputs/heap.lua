-- A large heap for Lua 5.4: walks a random graph of records, and indexes them by name.
local seed, count = 7, 55000
local function random(bound)
  seed = (seed * 1103515245 + 12345) & 0x7fffffff
  return (seed >> 8) % bound + 1
end

local pages, by_name = {}, {}
for i = 1, count do
  pages[i] = { name = "page/" .. random(1 << 22), links = {}, depth = false }
  by_name[pages[i].name] = pages[i]
end
for _, page in ipairs(pages) do
  for i = 1, 3 do page.links[i] = pages[random(count)] end
end

local queue, at, total = { pages[1] }, 1, 0
pages[1].depth = 0
while queue[at] do
  local page = queue[at]
  for _, link in ipairs(page.links) do
    if not link.depth then
      link.depth = page.depth + 1
      table.insert(queue, link)
    end
  end
  total, at = total + #by_name[page.name].name, at + 1
end
for name, page in pairs(by_name) do
  if not page.depth or page.depth % 2 == 0 then by_name[name] = nil end
end
collectgarbage()
print(#queue, total)
