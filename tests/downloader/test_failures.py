def test_https_to_a_plain_port_suggests_http(web, crawl):
    url = web.host({}).url().replace("http:", "https:")
    assert "Try http://" in crawl.webmine("crawl", url, code=1).stderr
