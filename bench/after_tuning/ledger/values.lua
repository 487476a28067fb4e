-- Dates, and amounts of money in whole cents.
local values = {}

local MONTH_DAYS = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 }

local function days_in(year, month)
  local leap = year % 4 == 0 and (year % 100 ~= 0 or year % 400 == 0)
  return month == 2 and leap and 29 or MONTH_DAYS[month]
end

function values.parse_date(text)
  local y, m, d = text:match("^(%d%d%d%d)%-(%d%d)%-(%d%d)$")
  if not y then return nil, "malformed date" end
  local year, month, day = tonumber(y), tonumber(m), tonumber(d)
  if month < 1 or month > 12 or day < 1 or day > days_in(year, month) then
    return nil, "no such day"
  end
  return { year = year, month = month, day = day }
end

function values.parse_money(text)
  local sign, whole, cents = text:gsub(",", ""):match("^(%-?)(%d+)%.(%d%d)$")
  if not sign then return nil, "malformed amount" end
  local amount = tonumber(whole) * 100 + tonumber(cents)
  return sign == "-" and -amount or amount
end

function values.format_money(amount)
  local whole, count = tostring(math.abs(amount) // 100), 1
  while count > 0 do
    whole, count = whole:gsub("^(%d+)(%d%d%d)", "%1,%2")
  end
  return ("%s%s.%02d"):format(amount < 0 and "-" or "", whole, math.abs(amount) % 100)
end

return values
