mock_cuda = shared_library('cuda', 'driver.c', soversion: '1', include_directories: test_headers, build_by_default: false)
