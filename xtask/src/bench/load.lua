-- For wrk. Posts its argument, in which NUMBER counts the requests and CLIENT goes round 64 values.
function init(args)
    local body, count = args[1], 0
    if body == "" then return end
    wrk.method, wrk.body = "POST", body
    if not body:find("NUMBER") then return end
    local run = os.time()
    request = function()
        count = count + 1
        return wrk.format(nil, nil, nil, (body:gsub("NUMBER", run .. "_" .. count):gsub("CLIENT", count % 64)))
    end
end
