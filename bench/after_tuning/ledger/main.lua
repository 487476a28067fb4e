-- Bookkeeping: imports an untidy bank statement into a double-entry journal.
local accounts = require("accounts")
local csv = require("csv")
local Journal = require("journal")
local values = require("values")

local SIZE = tonumber(arg[1]) or 80000

local PAYEES = {
  "Corner Market", "City Rail", "Bread, Butter & Co", 'The "Blue" Cafe',
  "Harbour Fuel", "Northern Power", "Book Barn", "Night Market, Stall 4",
}

local seed = 2024
local function random(n)
  seed = seed * 48271 % 2147483647
  return seed % n + 1
end

local function statement_line(number)
  local payee, amount = PAYEES[random(#PAYEES)], -random(20000)
  if number % 25 == 0 then payee, amount = "Payroll", 200000 + random(60000) end
  local date = ("%d-%02d-%02d"):format(2019 + random(5), random(12), random(31))
  local fields = { "T" .. number, date, payee, values.format_money(amount) }
  local fault = random(100)
  if fault == 1 then
    fields[1] = "T" .. random(number)
  elseif fault == 2 then
    fields[4] = "n/a"
  elseif fault == 3 then
    table.remove(fields)
  end
  return csv.join(fields) .. (fault == 4 and ',"see note' or "")
end

local function mentions(...)
  local words = { ... }
  return function(payee)
    for _, word in ipairs(words) do
      if payee:find(word, 1, true) then return true end
    end
    return false
  end
end

local journal = Journal(accounts.limited("assets:bank", 150000), {
  { account = "income:salary", applies = function(_, amount) return amount > 0 end },
  { account = "expenses:food", applies = mentions("market", "bread", "cafe") },
  { account = "expenses:travel", applies = mentions("rail", "fuel") },
  { account = "expenses:home", applies = mentions("power", "water") },
})

local rejected, reasons = {}, {}
for number = 1, SIZE do
  local ok, reason = pcall(journal.import, statement_line(number))
  if not ok then
    if not rejected[reason] then table.insert(reasons, reason) end
    rejected[reason] = (rejected[reason] or 0) + 1
  end
end

for _, account in ipairs(journal.accounts()) do
  local balance = values.format_money(account.balance())
  print(("%-16s %16s  busiest in %s"):format(account.name, balance, account.busiest_month()))
end
for _, reason in ipairs(reasons) do
  print(("rejected %d: %s"):format(rejected[reason], reason))
end
